"""HTTP, TLS and QUIC between command-line clients and web servers."""

from collections.abc import Callable

from certificates import Identity, make_identity
from session import DOMAIN, Session


def start_nginx(session: Session, port: int, identity: Identity | None,
                old_tls: bool = False) -> None:
    listen = secure = ""
    if identity:
        listen = session.rng.choice(["ssl", "ssl http2"])
        versions = "TLSv1 TLSv1.3" if old_tls else session.rng.choice(["", "TLSv1.3"])
        secure = f"""ssl_certificate {identity.chain}; ssl_certificate_key {identity.key};
            ssl_protocols TLSv1.2 {versions}; ssl_session_cache builtin;
            ssl_ciphers {"ALL:@SECLEVEL=0" if old_tls else "HIGH"};
            ssl_buffer_size {session.rng.choice(["1400", "4k", "16k"])};"""
    temporary = " ".join(f"{kind}_temp_path {session.folder}/{kind};"
                         for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = session.write(f"nginx-{port}.conf", f"""
        daemon off; master_process off; user root; pid {session.folder}/nginx.pid; events {{}}
        http {{ access_log off; {temporary} types {{ text/html html; }}
          server {{ listen {session.server.bracketed}:{port} {listen}; {secure}
            root {session.folder}/files; sendfile {session.rng.choice(["on", "off"])};
            add_header X-Trace {session.word(5, 500)}; error_page 405 =200 $uri;
            location /board/ {{ dav_methods PUT; create_full_put_path on; }} }} }}""")
    session.server.serve(port, "nginx", "-e", "stderr", "-c", settings)


def start_caddy(session: Session, port: int, identity: Identity | None) -> None:
    """With an identity, Caddy also answers HTTP/3 on the same port."""
    settings = session.write(f"caddy-{port}", f"""{{
          admin off
          auto_https off
        }}
        :{port} {{
          {f"tls {identity.chain} {identity.key}" if identity else ""}
          header X-Trace {session.word(5, 500)}
          root * {session.folder}/files
          file_server
        }}""")
    session.server.serve(port, "caddy", "run", "--adapter", "caddyfile", "--config", settings)


def start_python(session: Session, port: int, identity: Identity | None) -> None:
    assert not identity
    session.server.serve(port, "python3", "-m", "http.server", "-b", session.server.address,
                         "-d", "files", port)


def start_any(session: Session, port: int, identity: Identity | None) -> None:
    starts: list[Callable[[Session, int, Identity | None], None]] = [start_nginx, start_caddy]
    session.rng.choice(starts if identity else [start_nginx, *starts, start_python])(
        session, port, identity)


def fetch(session: Session, base: str, names: list[str], *curl_options: object) -> None:
    """One client gets a few files, or posts to them, with headers as long as real ones."""
    urls = [f"{base}/{name}?{session.word(1, 300)}"
            for name in session.rng.sample(names, session.size(1, 5))]
    headers = session.maybe(0.7, "--header", f"Cookie: id={session.word(10, 1200)}")
    post = session.maybe(0.25, "--data-binary", f"@files/{session.rng.choice(names)}")
    clients = [("curl", "-gks", *headers, *post, *curl_options, *urls),
               ("wget", "-qO-", "--no-check-certificate", "--content-on-error", *headers, *urls)]
    if base.startswith("http:"):
        clients.append(("busybox", "wget", "-qO-", *headers, urls[0]))
    session.client.run(*session.rng.choice([clients[0], *clients]), may_fail=bool(post))


def add_hosts(session: Session, count: int) -> list[str]:
    """Names for the server, in the lab's private /etc/hosts."""
    names = [session.host_name() for _ in range(count)]
    with open("/etc/hosts", "w") as hosts:
        hosts.write(f"127.0.0.1 localhost\n{session.server.address} {DOMAIN} {' '.join(names)}\n")
    return names


def http(session: Session) -> None:
    """curl, Wget and BusyBox against nginx, Caddy or Python."""
    port = session.port("http", 80)
    names = session.files(12)
    start_any(session, port, None)
    for host in add_hosts(session, 16):
        fetch(session, f"http://{host}:{port}", names)


def tls(session: Session) -> None:
    """TLS 1.2 and 1.3 from OpenSSL and GnuTLS, fresh and resumed, against nginx or Caddy."""
    port = session.port("tls", 443)
    names = session.files(12)
    start_any(session, port, make_identity(session))
    for host in add_hosts(session, 12):
        fetch(session, f"https://{host}:{port}", names, *session.maybe(0.4, "--tls-max", 1.2),
              *session.maybe(0.4, "--http1.1"))
    request = f"GET /{names[0]} HTTP/1.0\r\nCookie: {session.word(10, 900)}\r\n\r\n"
    for resume in ("-sess_out", "-sess_in"):
        session.client.run("openssl", "s_client", "-quiet", "-connect", f"{host}:{port}", resume,
                           "ticket", text=request, may_fail=True)
    session.client.run("gnutls-cli", "--insecure", "--resume", "-p", port, host, text=request,
                       may_fail=True)


def quic(session: Session) -> None:
    """ngtcp2's HTTP/3 client against its own server or Caddy."""
    port = session.port("quic", 443)
    names = session.files(12)
    identity = make_identity(session)
    if session.chance(0.5):
        start_caddy(session, port, identity)
    else:
        session.server.serve(port, "gtlsserver", "-q", "-d", "files",
                             *session.maybe(0.3, "--validate-addr"), session.server.address, port,
                             identity.key, identity.chain)
    for host in add_hosts(session, 10):
        urls = [f"https://{host}:{port}/{name}"
                for name in session.rng.sample(names, session.size(1, 5))]
        resume = session.maybe(0.4, "--session-file=ticket", "--tp-file=parameters")
        session.client.run("gtlsclient", "-q", "--exit-on-all-streams-close", *resume, host, port,
                           *urls)
