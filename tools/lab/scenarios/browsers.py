"""Chromium and Firefox: pages over HTTP, TLS and QUIC, and WebRTC calls.

Both send the large post-quantum hello (X25519MLKEM768) by default.
"""

import json
import time
from pathlib import Path

from certificates import Identity, make_identity
from host import Host, wait_until
from session import DOMAIN, Session

from .calls import start_coturn
from .web import add_hosts, start_any, start_caddy, start_nginx

CHROMIUM = ("chromium", "--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--no-sandbox")  # the lab runs as root, where Chromium refuses its sandbox


def trust(session: Session, identity: Identity, database: Path) -> None:
    database.mkdir(parents=True, exist_ok=True)
    for old in database.glob("*.db"):
        old.unlink()
    session.client.run("certutil", "-d", database, "-N", "--empty-password")
    session.client.run("certutil", "-d", database, "-A", "-n", "lab", "-t", "C,,", "-i",
                       identity.root)


def start_site(session: Session, identity: Identity) -> tuple[str, list[str]]:
    """A page that loads files from many hosts. Returns its URL and the origins meant for QUIC."""
    names = session.files(30)
    ports = {"http": session.port("http", 80), "tls": session.port("quic", 443),
             "quic": session.port("quic", 8443)}
    # A browser may take up HTTP/3 where it is offered, or fall back from it.
    session.tcp_labels = {ports["tls"]: "tls", ports["quic"]: "tls"}
    start_nginx(session, ports["http"], None)
    start_any(session, ports["tls"], identity)
    start_caddy(session, ports["quic"], identity)
    page, quic_origins = "", []
    for host in add_hosts(session, 24):
        kind = session.rng.choice(["http", "tls", "tls", "quic", "quic"])
        origin = f"{host}:{ports[kind]}"
        if kind == "quic":
            quic_origins.append(origin)
        for name in session.rng.sample(names, session.size(1, 4)):
            page += (f'<img src="{"http" if kind == "http" else "https"}://{origin}/{name}'
                     f'?{session.word(1, 600)}">\n')
    session.write("files/index.html", page)
    return f"http://{DOMAIN}:{ports['http']}/index.html", quic_origins


def chromium(session: Session) -> None:
    identity = make_identity(session)
    url, quic_origins = start_site(session, identity)
    trust(session, identity, Path.home() / ".pki/nssdb")
    session.client.run(*CHROMIUM, "--user-data-dir=profile",
                       f"--origin-to-force-quic-on={','.join(quic_origins)}",
                       f"--host-resolver-rules=MAP *{DOMAIN} {session.server.bracketed},"
                       "MAP * ~NOTFOUND", "--dump-dom", url)


def firefox(session: Session) -> None:
    identity = make_identity(session)
    url, quic_origins = start_site(session, identity)
    trust(session, identity, session.folder / "profile")
    settings = {
        "network.dns.forceResolve": session.server.address,
        "network.http.http3.disable_when_third_party_roots_found": False,
        "network.http.http3.alt-svc-mapping-for-testing": ",".join(
            origin.replace(":", ";h3=:") for origin in quic_origins),
    }
    session.write("profile/user.js", "".join(f'user_pref("{name}", {json.dumps(value)});\n'
                                             for name, value in settings.items()))
    session.client.run("firefox-esr", "--headless", "--profile", "profile", "--screenshot",
                       session.folder / "page.png", url)


def join_call(session: Session, host: Host, settings: dict[str, object]) -> None:
    page = session.write(f"{host.name}.html", f"<script>const settings = {json.dumps(settings)};"
                         f"{Path(__file__).with_name('call.js').read_text()}</script>")
    host.start(*CHROMIUM, f"--user-data-dir={host.name}", "--enable-logging=stderr",
               "--host-resolver-rules=MAP *.* ~NOTFOUND,EXCLUDE " + session.server.address,
               "--disable-web-security", "--use-fake-device-for-media-stream",
               "--use-fake-ui-for-media-stream", "--remote-debugging-port=0", page.as_uri())


def webrtc(session: Session) -> None:
    """Calls between two Chromiums: STUN, DTLS, SRTP and RTCP, direct or through a TURN relay."""
    session.other_label = "rtc"
    turn = f"{session.server.bracketed}:{start_coturn(session)}"
    port = session.port("http", 80)
    session.write("files/.keep", "")
    start_nginx(session, port, None)
    calls = [{"video": session.chance(0.4), "relay": session.chance(0.3)} for _ in range(5)]
    for host in (session.server, session.client):
        join_call(session, host, {"caller": host is session.client, "turn": turn, "calls": calls,
                                  "board": f"http://{session.server.bracketed}:{port}/board/"})
    wait_until((session.folder / "files/board/done").exists, "the calls to end")
    time.sleep(0.5)
