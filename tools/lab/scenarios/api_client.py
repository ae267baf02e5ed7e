"""Calls a web server as an app does: similar requests, on connections that it keeps open.

Usage: api_client.py SEED URL PATH...

Over TLS it draws a version and a cipher from the past fifteen years, and resumes its sessions.
"""

import http.client
import random
import socket
import ssl
import sys
from contextlib import suppress
from urllib.parse import urlsplit

NO_ENCRYPT_THEN_MAC = 1 << 19  # OpenSSL's option, which Python does not name
SUITES = {
    ssl.TLSVersion.TLSv1: ["SHA1", "kRSA+SHA1:SHA1"],
    ssl.TLSVersion.TLSv1_2: ["DEFAULT", "ECDHE+AESGCM", "ECDHE+CHACHA20", "kRSA+AESGCM:AESGCM",
                             "ECDHE+SHA1", "kRSA+SHA1:SHA1", "SHA256", "SHA384"],
    ssl.TLSVersion.TLSv1_3: ["DEFAULT"],
}


def draw_context(rng: random.Random) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    # A client that checks the lab's certificate gives up with an alert.
    context.verify_mode = ssl.CERT_REQUIRED if rng.random() < 0.04 else ssl.CERT_NONE
    version, = rng.choices(list(SUITES), [2, 5, 3])
    context.minimum_version = context.maximum_version = version
    context.set_ciphers(f"{rng.choice(SUITES[version])}:!aNULL:!eNULL:!PSK:!SRP:@SECLEVEL=0")
    context.options |= NO_ENCRYPT_THEN_MAC * (rng.random() < 0.9)
    context.options |= ssl.OP_NO_TICKET * (rng.random() < 0.3)
    if rng.random() < 0.4:
        context.set_ecdh_curve(rng.choice(["prime256v1", "prime256v1", "secp384r1"]))
    return context


def length(rng: random.Random, low: int, high: int) -> int:
    return round(low * float((high / low) ** rng.random()))


def call(connection: http.client.HTTPConnection, paths: list[str], rng: random.Random) -> None:
    """Polls one path or reads several. Some apps post, and write the body apart from its head."""
    headers = {"User-Agent": "a" * length(rng, 10, 150), "Cookie": "a" * length(rng, 5, 1200)}
    paths = rng.sample(paths, rng.choice([1, 1, len(paths)]))
    posts, body_size = rng.random() < 0.4, length(rng, 2, 4000)
    for _ in range(int(length(rng, 1, 12) * (rng.random() > 0.05))):
        path = f"/{rng.choice(paths)}?{rng.randrange(length(rng, 1, 10**9))}"
        body = bytes(length(rng, body_size, 2 * body_size)) if posts else None
        connection.request("POST" if posts else "GET", path, body, headers)
        response = connection.getresponse()
        response.read()
        if response.will_close:
            return


def main() -> None:
    rng, url, paths = random.Random(sys.argv[1]), urlsplit(sys.argv[2]), sys.argv[3:]
    context = draw_context(rng) if url.scheme == "https" else None
    ticket = None
    for _ in range(rng.randint(1, 3)):
        connection = http.client.HTTPConnection(url.netloc, timeout=5)
        # Servers refuse versions, ciphers and methods, and those flows are wanted too.
        with suppress(OSError, http.client.HTTPException):
            connection.connect()
            if context:
                connection.sock = context.wrap_socket(connection.sock, server_hostname=url.hostname,
                                                      session=ticket)
            call(connection, paths, rng)
            peer: socket.socket | None = connection.sock
            if isinstance(peer, ssl.SSLSocket):
                ticket = peer.session
                if rng.random() < 0.6:
                    peer.unwrap()
        connection.close()


if __name__ == "__main__":
    main()
