"""The tier that sends pages away: to Document AI, or to a vision model. Only a call can name it."""

from msgspec.structs import replace

from ocrtriage.errors import UsageError
from ocrtriage.model.ocr import CLOUD_ENGINES, VLM, OcrConfig
from ocrtriage.settings import Settings, ocr_config_of


def remote_config(
    cloud: str | None, vlm: str | None, vlm_model: str | None, settings: Settings
) -> OcrConfig | None:
    """None if neither is named. Raises UsageError. It opens no connection."""
    if cloud is not None and vlm is not None:
        raise UsageError("Give --cloud or --vlm, not both.")
    if (vlm is None) != (vlm_model is None):
        raise UsageError("--vlm URL and --vlm-model NAME go together.")
    if vlm is not None:
        from ocrtriage.ocr.engines.vlm import api_key, endpoint_of

        if not (vlm_model and vlm_model.strip() and vlm_model.isprintable()):
            raise UsageError("--vlm-model takes the name under which the server has the model.")
        api_key()
        config = ocr_config_of(settings, VLM + vlm_model)
        return replace(config, endpoint=endpoint_of(vlm), prompt=settings.vlm_prompt)
    if cloud is None:
        return None
    if cloud not in CLOUD_ENGINES:
        raise UsageError(f"The cloud is {CLOUD_ENGINES[0]}.")
    from ocrtriage.ocr.engines.google import endpoint_of as google_endpoint_of

    processor = settings.google_processor
    endpoint = f"{google_endpoint_of(processor)}/v1/{processor}"
    return replace(ocr_config_of(settings, cloud), language="", processor=processor, endpoint=endpoint)


def destination_of(config: OcrConfig) -> str:
    """For the record of uploads. `config` is from `remote_config`."""
    return f"{config.endpoint}#{config.vlm_model}" if config.vlm_model else str(config.endpoint)
