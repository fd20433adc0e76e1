"""The query of a broker's URL. Celery never sees it: there, one option would replace every TLS default."""

import ssl
from typing import Annotated, Literal
from urllib.parse import unquote

import msgspec
from msgspec import Meta, Struct

from ocrtriage.errors import UsageError

Seconds = Annotated[float, Meta(ge=1, le=3600)]
File = Annotated[str, Meta(min_length=1)]


class Options(Struct, frozen=True):
    connect_timeout: Seconds = 10
    socket_timeout: Seconds = 10
    private_network: bool = False
    """The user vouches that nobody else can listen on the way to the broker, so TLS is not required."""
    ssl_ca_certs: File | None = None
    ssl_certfile: File | None = None
    ssl_keyfile: File | None = None
    ssl_check_hostname: bool = True
    ssl_cert_reqs: Literal["required", "optional", "none"] = "required"
    """To a TLS client, `optional` is `required`."""

    @property
    def _verify_mode(self) -> ssl.VerifyMode:
        return ssl.CERT_NONE if self.ssl_cert_reqs == "none" else ssl.CERT_REQUIRED

    @property
    def _checks_name(self) -> bool:
        return self.ssl_check_hostname and self._verify_mode is ssl.CERT_REQUIRED

    def redis_tls(self) -> dict[str, object]:
        return {
            "ssl_cert_reqs": self._verify_mode,
            "ssl_check_hostname": self._checks_name,
            "ssl_ca_certs": self.ssl_ca_certs,
            "ssl_certfile": self.ssl_certfile,
            "ssl_keyfile": self.ssl_keyfile,
        }

    def amqp_tls(self, host: str) -> dict[str, object]:
        return {
            "cert_reqs": self._verify_mode,
            "ca_certs": self.ssl_ca_certs,
            "certfile": self.ssl_certfile,
            "keyfile": self.ssl_keyfile,
        } | ({"server_hostname": host} if self._checks_name else {})


_NAMES = Options.__struct_fields__
_ALIASES = {"socket_connect_timeout": "connect_timeout"}
_EXPECTED = {
    "connect_timeout": "seconds, from 1 to 3600",
    "socket_timeout": "seconds, from 1 to 3600",
    "private_network": "true or false",
    "ssl_check_hostname": "true or false",
    "ssl_cert_reqs": "required or none",
}


def parse_options(query: str, *, tls: bool) -> Options:
    """Parse and check the query of a broker's URL.

    An error repeats no value, since that may be a password.
    """
    values: dict[str, object] = {}
    for pair in filter(None, query.split("&")):
        given, equals, text = map(unquote, pair.partition("="))
        name = _ALIASES.get(given, given)
        if not equals:
            raise UsageError("The broker's options must be NAME=VALUE, joined by &.")
        if name not in _NAMES:
            raise UsageError(f"The broker has no option {given!r}. It takes {', '.join(_NAMES)}.")
        if name in values:
            raise UsageError(f"The broker's option {name} is given twice.")
        if name.startswith("ssl_") and not tls:
            raise UsageError(f"The broker's option {name} needs rediss:// or amqps://.")
        text = text.lower().removeprefix("cert_") if name == "ssl_cert_reqs" else text
        try:
            values[name] = getattr(msgspec.convert({name: text}, Options, strict=False), name)
        except msgspec.ValidationError:
            raise UsageError(
                f"The broker's option {given} must be {_EXPECTED.get(name, 'a file')}."
            ) from None
    options = msgspec.convert(values, Options)
    _check_files(options)
    return options


def _check_files(options: Options) -> None:
    """Raise if a TLS file is unusable. Found on connecting, that would look like a broker that is down."""
    if options.ssl_keyfile and not options.ssl_certfile:
        raise UsageError("The broker's option ssl_keyfile needs ssl_certfile.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        wanted = "ssl_ca_certs must name a PEM file of certificates"
        if options.ssl_ca_certs:
            context.load_verify_locations(options.ssl_ca_certs)
        wanted = "ssl_certfile, with ssl_keyfile, must name a PEM certificate and its key, with no passphrase"
        if options.ssl_certfile:
            context.load_cert_chain(options.ssl_certfile, options.ssl_keyfile, password="")
    except (OSError, ValueError) as error:
        raise UsageError(f"The broker's option {wanted}: {getattr(error, 'strerror', error)}.") from None
