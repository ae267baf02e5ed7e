"""STUN, TURN, DTLS, RTP and RTCP from command-line programs."""

from certificates import make_identity
from host import end, finish
from session import DOMAIN, Session

AUDIO = [("-c:a", "pcm_mulaw", "-ar", "8000"), ("-c:a", "pcm_alaw", "-ar", "8000"),
         ("-c:a", "g722", "-ar", "16000"), ("-c:a", "libopus", "-b:a", "24k"),
         ("-c:a", "libopus", "-b:a", "48k")]


def start_coturn(session: Session) -> int:
    port = session.port("rtc", 3478)
    session.server.serve(port, "turnserver", "-n", "-m", 1, "-L", session.server.address,
                         "-p", port, "--no-tls", "--no-dtls", "--no-cli", "-a", "-u", "lab:lab",
                         "-r", DOMAIN, "-l", "stdout", "--pidfile", "turn.pid", "-b", "turn.db",
                         "--allocation-default-address-family", "keep",
                         *session.maybe(0.5, "--no-software-attribute"),
                         *session.maybe(0.5, "--fingerprint"),
                         *session.maybe(0.6, "--no-stun-backward-compatibility"))
    return port


def stun(session: Session) -> None:
    """coturn's clients ask its server for their address, and relay media through it."""
    session.other_label = "rtc"
    port, address = start_coturn(session), session.server.address
    for _ in range(4):
        session.client.run("turnutils_stunclient", "-p", port, address)
    for transport in (), ("-t",):
        session.client.run("timeout", 4, "turnutils_uclient", "-y", "-u", "lab", "-w", "lab",
                           "-p", port, "-n", 30, "-l", session.size(60, 900), *transport,
                           *(["-x"] if session.ipv6 else []), address, may_fail=True)


def dtls(session: Session) -> None:
    """OpenSSL's and GnuTLS's clients against each other's servers, in DTLS 1.0 and 1.2."""
    identity = make_identity(session)
    for number in range(6):
        port = session.port("rtc", 5684 + number)
        address, mtu = f"{session.server.bracketed}:{port}", session.rng.randint(1100, 1300)
        openssl = ("-cipher", "ALL:@SECLEVEL=0", "-mtu", mtu, *session.maybe(0.5, "-no_ticket"))
        own = ("-cert", identity.chain, "-key", identity.key)
        gnutls = ("-u", "--mtu", mtu, "-p", port)
        server = session.server.serve(port, *session.rng.choice([
            ("openssl", "s_server", "-dtls", "-accept", address, *own, *openssl,
             *session.maybe(0.5, "-cert_chain", identity.chain), *session.maybe(0.5, "-verify", 1)),
            ("gnutls-serv", *gnutls, "--x509certfile", identity.chain, "--x509keyfile",
             identity.key)]))
        client = session.rng.choice([
            ("openssl", "s_client", session.rng.choice(["-dtls1", "-dtls1_2"]), "-connect", address,
             *openssl, *session.maybe(0.5, *own)),
            ("gnutls-cli", *gnutls, "--insecure", session.server.address)])
        lines = [(0.1, session.word(10, 1000) + "\n") for _ in range(session.size(1, 8))]
        session.client.converse(("timeout", 1.5, *client), [(0.4, "\n"), *lines])
        end(server)


def media_source(session: Session) -> tuple[object, ...]:
    if session.chance(0.25):
        return ("-i", "testsrc2=size=320x240:rate=15", "-c:v", "libx264", "-preset", "ultrafast",
                "-tune", "zerolatency", "-b:v", "300k")
    return ("-i", "anoisesrc=color=pink:nb_samples=960", *session.rng.choice(AUDIO))


def rtp(session: Session) -> None:
    """Two-way calls: FFmpeg sends audio or video from each end, with RTCP on the next port."""
    for number in range(4):
        port = session.port("rtc", 5004 + 2 * number, 2)
        source = media_source(session)
        callers = [near.start("ffmpeg", "-nostdin", "-v", "error", "-re", "-t", 2, "-f", "lavfi",
                              *source, "-f", "rtp",
                              f"rtp://{far.bracketed}:{port}?localrtpport={port}&pkt_size=1200")
                   for near, far in ((session.client, session.server),
                                     (session.server, session.client))]
        for caller in callers:
            finish(caller)
