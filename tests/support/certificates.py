"""A private CA, and a certificate from it for `localhost`."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Certificates:
    def __init__(self, folder):
        self.ca, self.certificate, self.key = (
            folder / f"{name}.pem" for name in ("ca", "certificate", "key")
        )
        ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        signs_certificates = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
        self.ca.write_bytes(
            _issue("CA", ca_key, ca_key, x509.BasicConstraints(True, None), signs_certificates)
        )
        self.certificate.write_bytes(
            _issue("server", key, ca_key, x509.SubjectAlternativeName([x509.DNSName("localhost")]))
        )
        self.key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


def _issue(name, key, ca_key, *extensions):
    now, day = datetime.now(UTC), timedelta(days=1)
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={text}") for text in ("CA", name))
    builder = (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - day)
        .not_valid_after(now + day)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), False)
    )
    for extension in extensions:
        builder = builder.add_extension(extension, True)
    return builder.sign(ca_key, hashes.SHA256()).public_bytes(Encoding.PEM)
