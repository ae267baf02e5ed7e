"""A libtorrent peer. With --seed it fetches content.torrent; without, it makes and serves it."""

import argparse
import sys
import time
from pathlib import Path

import libtorrent

TORRENT = Path("content.torrent")
LIFETIME_S = 300


def make_torrent() -> None:
    storage = libtorrent.file_storage()
    libtorrent.add_files(storage, "files/content")
    torrent = libtorrent.create_torrent(storage, 0, libtorrent.create_torrent.v1_only)
    libtorrent.set_piece_hashes(torrent, "files")
    TORRENT.write_bytes(libtorrent.bencode(torrent.generate()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("listen", metavar="ADDRESS:PORT")
    parser.add_argument("--seed", metavar="ADDRESS:PORT")
    parser.add_argument("--utp", action="store_true")
    parser.add_argument("--encrypt", action="store_true")
    options = parser.parse_args()
    if not options.seed:
        make_torrent()
    policy = libtorrent.enc_policy
    peer = libtorrent.session({
        "listen_interfaces": options.listen, "dht_bootstrap_nodes": "", "enable_lsd": False,
        "enable_upnp": False, "enable_natpmp": False, "allow_multiple_connections_per_ip": True,
        "enable_outgoing_utp": options.utp, "enable_outgoing_tcp": not options.utp,
        "out_enc_policy": int(policy.forced if options.encrypt else policy.disabled)})
    torrent = peer.add_torrent({"ti": libtorrent.torrent_info(str(TORRENT)), "flags": 0,
                                "save_path": options.folder})
    if not options.seed:
        time.sleep(LIFETIME_S)
        return 0
    address, _, port = options.seed.rpartition(":")
    seed = (address.strip("[]"), int(port))
    peer.add_dht_node(seed)
    for _ in range(LIFETIME_S):
        torrent.connect_peer(seed)
        time.sleep(0.5)
        if torrent.status().is_seeding:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
