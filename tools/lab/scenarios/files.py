"""FTP and BitTorrent."""

import sys
from pathlib import Path

from session import Session

PASSIVE_PORTS = 40


def ftp(session: Session) -> None:
    """curl and Wget move files to and from pyftpdlib. Control and data have a label each."""
    port = session.port("ftp", 21)
    first = session.port("ftp-data", 10000, PASSIVE_PORTS)
    names = session.files(6, 1_000_000)
    session.server.serve(port, "python3", "-m", "pyftpdlib", "-w", "-i", session.server.address,
                         "-p", port, "-d", "files", "-r", f"{first}-{first + PASSIVE_PORTS - 1}")
    for name in names:
        url = f"ftp://{session.server.bracketed}:{port}/{name}"
        session.client.run(*session.rng.choice([("curl", "-gs", url), ("wget", "-qO-", url),
                                                ("curl", "-gsT", f"files/{name}", url + ".copy")]))


def bittorrent(session: Session) -> None:
    """libtorrent seeds to itself and to aria2, over TCP and uTP, plain and encrypted, with DHT."""
    session.other_label = "bittorrent"
    port = session.port("bittorrent", 6881)
    session.write("files/content", session.rng.randbytes(session.size(100_000, 1_500_000)))
    peer = (sys.executable, Path(__file__).with_name("torrent_peer.py"))
    seed = f"{session.server.bracketed}:{port}"
    session.server.serve(port, *peer, "files", seed)
    for number in range(6):
        own = f"{session.client.bracketed}:{session.rng.randrange(33000, 60000)}"
        session.client.run(*peer, f"copy{number}", own, "--seed", seed,
                           *session.maybe(0.5, "--utp"), *session.maybe(0.4, "--encrypt"))
    # aria2 learns of peers from a tracker alone, and any web server can stand in for one.
    tracker = session.port("http", 6969)
    address = session.server.address
    session.write("tracker/announce", f"d8:intervali900e5:peersld2:ip{len(address)}:{address}"
                  f"4:porti{port}eeee")
    session.server.serve(tracker, "busybox", "httpd", "-f", "-p", tracker, "-h", "tracker")
    session.client.run("aria2c", "-d", "aria2", "--seed-time=0", "--enable-dht=false",
                       f"--bt-tracker=http://{session.server.bracketed}:{tracker}/announce",
                       *session.maybe(0.5, "--bt-require-crypto"), "content.torrent")
