"""Throwaway certificate chains, as varied in size as those of the web."""

import datetime
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from session import DOMAIN, Session

Key = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey
PEM = serialization.Encoding.PEM


@dataclass
class Identity:
    root: Path
    chain: Path
    key: Path


def new_key(session: Session) -> Key:
    if session.small or session.chance(0.5):
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(65537, 2048)


def sign(name: str, key: Key, issuer: str, issuer_key: Key, hosts: list[str]) -> bytes:
    """A certificate for `hosts`, or for an authority if there are none."""
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        x509.Name.from_rfc4514_string(f"CN={issuer}"), x509.Name.from_rfc4514_string(f"CN={name}"),
        key.public_key(), x509.random_serial_number(), now - day, now + day,
    ).add_extension(x509.BasicConstraints(not hosts, None), critical=True)
    if hosts:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)),
                                        critical=False)
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(PEM)


def make_identity(session: Session) -> Identity:
    """A root, up to two intermediates, and a leaf for every name in the lab's domain."""
    issuer, issuer_key = "root", new_key(session)
    root = sign(issuer, issuer_key, issuer, issuer_key, [])
    chain = b""
    for level in range(0 if session.small else session.rng.randint(0, 2)):
        name, key = f"{session.word(20, 60)}{level}", new_key(session)
        chain = sign(name, key, issuer, issuer_key, []) + chain
        issuer, issuer_key = name, key
    key = new_key(session)
    aliases = [session.host_name() for _ in range(0 if session.small else session.size(1, 150))]
    chain = sign(DOMAIN, key, issuer, issuer_key, [f"*.{DOMAIN}", *aliases]) + chain
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Identity(session.write("root.pem", root), session.write("chain.pem", chain),
                    session.write("key.pem", secret))
