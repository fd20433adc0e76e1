"""Where pages are sent: to Document AI, or to a vision model. Only a call can name either."""

from msgspec.structs import replace

from ocrtriage.errors import UsageError
from ocrtriage.model.ocr import VLM, OcrConfig
from ocrtriage.settings import Settings, ocr_config_of


def vlm_config(url: str | None, model: str | None, settings: Settings) -> OcrConfig | None:
    """Build a vision model's config, or None if none is named. Raises UsageError. Opens no connection."""
    if (url is None) != (model is None):
        raise UsageError("--vlm URL and --vlm-model NAME go together.")
    if url is None:
        return None
    from ocrtriage.ocr.engines.vlm import api_key, endpoint_of

    if not (model and model.strip() and model.isprintable()):
        raise UsageError("--vlm-model takes the name under which the server has the model.")
    api_key()
    return replace(
        ocr_config_of(settings, VLM + model), endpoint=endpoint_of(url), prompt=settings.vlm_prompt
    )


def destination_of(config: OcrConfig) -> str:
    """The URL that a remote engine's pages go to, for the record of uploads."""
    if config.vlm_model:
        return f"{config.endpoint}#{config.vlm_model}"
    from ocrtriage.ocr.engines.google import endpoint_of

    return f"{endpoint_of(config.processor)}/v1/{config.processor}"
