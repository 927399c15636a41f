"""The certificate that a render's proxy shows for the own host of an `--insecure` source.

Chromium can ignore certificates only for all hosts at once, and speaks no old TLS. So the proxy
speaks TLS to that one host, and the browser trusts a key that lives and dies with this process.
"""

import ssl
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha256
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

_KEY = ec.generate_private_key(ec.SECP256R1())


def fingerprint() -> str:
    public = _KEY.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return b64encode(sha256(public).digest()).decode()


@cache
def server_context() -> ssl.SSLContext:
    name, now = x509.Name.from_rfc4514_string("CN=revisit"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, _KEY.public_key(), x509.random_serial_number(), now, now + timedelta(days=365)
    ).sign(_KEY, hashes.SHA256())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # `ssl` loads a key only from a file.
    with NamedTemporaryFile(buffering=0) as file:
        file.write(
            _KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption())
            + certificate.public_bytes(Encoding.PEM)
        )
        context.load_cert_chain(file.name)
    return context
