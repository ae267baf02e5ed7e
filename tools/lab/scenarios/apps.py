"""What apps send to their servers: small calls and posts, in the clear and in TLS of any age."""

import sys
from pathlib import Path

from certificates import make_identity
from session import Session

from .web import add_hosts, start_any, start_nginx

SMALL_REPLY = 6000


def run_apps(session: Session, scheme: str, port: int, names: list[str]) -> None:
    for host in add_hosts(session, 12):
        session.client.run(sys.executable, "-Wignore", Path(__file__).with_name("api_client.py"),
                           session.word(), f"{scheme}://{host}:{port}", *names)


def http_api(session: Session) -> None:
    """Python's client, and curl's uploads, against nginx, Caddy or Python."""
    port = session.port("http", 80)
    names = session.files(8, SMALL_REPLY)
    start_any(session, port, None)
    run_apps(session, "http", port, names)
    for name in names[:2]:
        habit = session.rng.choice(["Expect: 100-continue", "Transfer-Encoding: chunked"])
        session.client.run("curl", "-gs", "--header", habit, "-T", f"files/{name}",
                           f"http://{session.server.bracketed}:{port}/board/{name}", may_fail=True)


def tls_api(session: Session) -> None:
    """Python's client against nginx, in TLS 1.0 to 1.3."""
    port = session.port("tls", 443)
    names = session.files(8, SMALL_REPLY)
    start_nginx(session, port, make_identity(session), old_tls=True)
    run_apps(session, "https", port, names)
