"""Records real programs talking between two private hosts, with a label for every flow.

Each run of a scenario becomes FOLDER/SCENARIO-N.pcap and its .labels.csv.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from host import LabError
from network import Link, connect
from scenarios import SCENARIOS
from session import Session, recording, write_labels

HEADERS_ONLY = 96  # Ethernet, IPv6 and TCP up to a SYN's MSS option


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/lab/lab.sh", description=__doc__,
                                     epilog="scenarios: " + " ".join(SCENARIOS))
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("scenarios", metavar="SCENARIO", nargs="*", help="default: all")
    parser.add_argument("--runs", metavar="N", type=int, default=1,
                        help="runs of each scenario; those already in FOLDER are kept")
    parser.add_argument("--seed", metavar="N", type=int, default=1,
                        help="decides content, clients and links")
    parser.add_argument("--random-ports", action="store_true",
                        help="move the servers off their usual ports")
    parser.add_argument("--payload", action="store_true", help="keep whole packets")
    parser.add_argument("--small", action="store_true", help="keep transfers to a few kilobytes")
    options = parser.parse_intermixed_args()
    for name in options.scenarios:
        if name not in SCENARIOS:
            parser.error(f"no scenario is called {name!r}; choose from {' '.join(SCENARIOS)}")
    return options


def record(name: str, capture: Path, options: argparse.Namespace, folder: Path) -> None:
    rng = random.Random(f"{options.seed} {capture.stem}")
    port_rng = random.Random(f"{options.seed} {capture.stem} ports")
    link = Link.draw(rng)
    with ExitStack() as cleanup:
        client, server = connect(link, folder, cleanup)
        session = Session(client, server, rng, port_rng if options.random_ports else None,
                          options.small)
        with recording(session, capture, 1600 if options.payload else HEADERS_ONLY):
            SCENARIOS[name](session)
    print(f"{capture.name}: {write_labels(session, capture)} flows, IPv{link.ip_version}, "
          f"MTU {link.mtu}, delay {link.delay_ms} ms", file=sys.stderr)


def try_recording(name: str, capture: Path, options: argparse.Namespace) -> bool:
    """A run that fails leaves no capture, and shows what its programs said."""
    capture.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir="/run") as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)  # some servers drop their privileges
        (folder / "log").touch()
        try:
            record(name, capture, options, folder)
        except (LabError, subprocess.CalledProcessError) as error:
            capture.unlink(missing_ok=True)
            log = (folder / "log").read_text(errors="replace")
            print(f"{capture.name}: failed: {error}\n{log[-1000:]}", file=sys.stderr)
            return False
    return True


def main() -> int:
    options = parse_arguments()
    options.folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["hostname", "localhost"], check=True)  # keeps the real one out of captures
    failures = 0
    for run in range(options.runs):
        for name in options.scenarios or SCENARIOS:
            capture = options.folder.resolve() / f"{name}-{run}.pcap"
            if not Path(f"{capture}.labels.csv").exists():
                failures += not try_recording(name, capture, options)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
