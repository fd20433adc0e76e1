"""Every setting, and where its value comes from: flags, then OCRTRIAGE_* variables, then ocrtriage.toml."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, force_setattr

from ocrtriage.errors import UsageError
from ocrtriage.model.locations import S3Access
from ocrtriage.model.ocr import OcrConfig
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import MEGABYTE, UnpackLimits

SETTINGS_FILE = Path("ocrtriage.toml")
VARIABLE_PREFIX = "OCRTRIAGE_"

Name = Annotated[str, Meta(min_length=1)]


class Settings(DetectionSettings, frozen=True, kw_only=True):
    catalog: Name = "ocrtriage-catalog"
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    """Worker processes. None: one for each usable core."""
    exclude: Sequence[Name] = ()
    """Globs for what no command reads, copies or changes."""
    password_file: Name | None = None
    broker: Name | None = None
    lease_seconds: Annotated[float, Meta(ge=0.5, le=3600)] = 15
    """Jobs go to another worker when theirs has not been heard of for this long."""
    cache_days: Annotated[float, Meta(ge=0, le=1e6)] = 90
    stall_seconds: Annotated[float, Meta(gt=0, le=1e6)] = 120
    """A worker that finishes no page and reads no block for this long is stopped."""
    memory_limit_mb: Annotated[int, Meta(ge=128, le=1 << 30)] = 2048
    """For each worker, with the programs that it starts."""
    max_nesting: Annotated[int, Meta(ge=1, le=100)] = UnpackLimits().nesting
    max_members: Annotated[int, Meta(ge=1, le=1 << 30)] = UnpackLimits().members
    max_unpacked_mb: Annotated[int, Meta(ge=1, le=1 << 30)] = UnpackLimits().unpacked_bytes // MEGABYTE
    price_per_1000_pages: Annotated[float, Meta(ge=0, le=1e9)] = 1.50
    miss_weight: Annotated[float, Meta(gt=0, le=1e9)] = 20
    """How many needless pages weigh as much as one missed page."""
    ocr_min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.6
    ocr_dpi: Annotated[int, Meta(ge=72, le=1200)] = 300
    ocr_models: Name | None = None
    """A folder to take RapidOCR's model from."""
    google_processor: Name | None = None
    vlm_prompt: Name | None = None
    """What a vision model is asked, with each page. None: to transcribe it."""
    s3_anonymous: bool = False
    """Send no credentials, as a public bucket allows."""
    s3_requester_pays: bool = False
    """Agree to pay for requests and downloads where a bucket asks for that."""
    log: Name | None = None
    """A file that gets a line for each file that a command changes."""

    # Only `run` takes these.
    engine: Name = "tesseract"
    output: Name | None = None
    mirror: bool = False
    pdfa: bool = False
    prune: bool = False
    replace: bool = False
    backup: Name | None = None
    first: Name | tuple[Name, ...] = ()
    until: Name | None = None
    watch: bool = False
    watch_seconds: Annotated[float, Meta(ge=0.05, le=1e6)] = 10
    """The least time between two listings, and so how long a file must have stopped changing."""

    def __post_init__(self) -> None:
        for name in ("exclude", "first"):
            # A single glob or path must not be taken for a list of its letters.
            given = getattr(self, name)
            names = [given] if isinstance(given, str | os.PathLike) else given
            force_setattr(self, name, tuple(map(os.fspath, names)))
        if self.until and not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", self.until):
            raise ValueError("until must be a time of day, such as 06:00")


DEFAULTS = Settings()


class _WithPasswords(Settings, frozen=True, kw_only=True):
    """Settings plus a caller's passwords, which are no setting, so that no file or variable can hold them."""

    passwords: tuple[str, ...]

    def __repr__(self) -> str:
        return "Settings(with passwords)"


def overridden(settings: Settings, **values: object) -> Settings:
    """The settings with those of `values` that are not None applied. Raises ValueError for a bad one."""
    given = {name: value for name, value in values.items() if value is not None}
    try:
        return msgspec.convert(asdict(settings) | given, type(settings)) if given else settings
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def with_passwords(settings: Settings, passwords: Sequence[str]) -> Settings:
    """The settings with `passwords` attached, which `load_passwords` lists before the password file's."""
    given = (passwords,) if isinstance(passwords, str) else tuple(passwords)
    return msgspec.convert(asdict(settings) | {"passwords": given}, _WithPasswords) if given else settings


def detection_part(settings: DetectionSettings) -> DetectionSettings:
    """Copy only the settings that can change a verdict. None is secret, so they may go to a worker."""
    return DetectionSettings(
        **{name: getattr(settings, name) for name in DetectionSettings.__struct_fields__}
    )


def unpack_limits_of(settings: Settings) -> UnpackLimits:
    return UnpackLimits(settings.max_nesting, settings.max_members, settings.max_unpacked_mb * MEGABYTE)


def ocr_config_of(settings: Settings, engine: str = "tesseract") -> OcrConfig:
    return OcrConfig(
        engine=engine,
        language=settings.language,
        dpi=settings.ocr_dpi,
        min_confidence=settings.ocr_min_confidence,
        models=settings.ocr_models,
    )


def s3_access_of(settings: Settings) -> S3Access:
    if settings.s3_anonymous and settings.s3_requester_pays:
        raise UsageError("s3_anonymous and s3_requester_pays cannot both be on: paying needs credentials.")
    return S3Access(settings.s3_anonymous, settings.s3_requester_pays)


def load_settings(flags: Mapping[str, object] | None = None) -> Settings:
    """The settings in force in the current folder. A flag that is None was not given."""
    values: dict[str, object] = {}
    for name, value in _read_settings_file().items():
        if isinstance(value, dict):
            raise UsageError(f"{SETTINGS_FILE} takes no [sections]. Remove the line [{name}].")
        values[name] = _checked(name, value, f"{name} in {SETTINGS_FILE}")
    in_the_file = msgspec.convert(values, Settings).exclude
    for name in Settings.__struct_fields__:
        variable = VARIABLE_PREFIX + name.upper()
        if text := os.environ.get(variable, "").strip():
            # A variable adds to the file's exclusions, so that it cannot lift one unawares.
            given = [*in_the_file, *_globs_in(text, variable)] if name == "exclude" else text
            values[name] = _checked(name, given, variable)
    for name, value in (flags or {}).items():
        if value is not None:
            values[name] = _checked(name, value, "--" + name.replace("_", "-"))
    return msgspec.convert(values, Settings)


def load_passwords(settings: Settings) -> tuple[str, ...]:
    """The passwords from `with_passwords`, then the password file's, one a line.

    Each line is also given stripped and in NFC, since an editor may have changed it.
    """
    given = settings.passwords if isinstance(settings, _WithPasswords) else ()
    if settings.password_file is None:
        return given
    text = _read_text(Path(settings.password_file).expanduser())
    lines = [line for line in text.split("\n") if line.strip()]
    return tuple(dict.fromkeys([*given, *lines, *(normalize("NFC", line.strip()) for line in lines)]))


def _globs_in(text: str, variable: str) -> list[object]:
    """Parse a variable's text as one glob or a TOML list.

    Raises UsageError for what looks like a list in another notation, which as one glob would match nothing.
    """
    import tomllib

    if re.match(r"""\[\s*["'\]]""", text):
        with suppress(tomllib.TOMLDecodeError):
            return list(tomllib.loads(f"globs = {text}")["globs"])
    elif not re.search("[,;:\n]", re.sub(r"^(s3://|[a-z]:[/\\])", "", text, flags=re.IGNORECASE)):
        return [text]
    raise UsageError(
        f"{variable} is not valid. Write several globs, or one that holds a comma, semicolon or colon,"
        ' as a list: ["drafts", "*.tmp"]'
    )


def _checked(name: str, value: object, origin: str) -> object:
    """Convert a value to its setting's type. Raises UsageError, naming `origin`, for a bad name or value."""
    if name not in Settings.__struct_fields__:
        from difflib import get_close_matches

        near = get_close_matches(name.lower(), Settings.__struct_fields__, n=1)
        raise UsageError(f"{origin} is not a setting." + (f" Did you mean {near[0]}?" if near else ""))
    try:
        return getattr(msgspec.convert({name: value}, Settings, strict=False), name)
    except msgspec.ValidationError as error:
        raise UsageError(f"{origin} is not valid. {str(error).partition(' - at ')[0]}.") from None


def _read_settings_file() -> dict[str, object]:
    if not os.path.lexists(SETTINGS_FILE):
        return {}
    import tomllib

    try:
        return tomllib.loads(_read_text(SETTINGS_FILE))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{SETTINGS_FILE} is not valid TOML: {error}") from None


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
