"""Compares `flowbpf flows` with tshark: packets per 5-tuple, and each feature of each flow.

Prints every difference, with its reason where one is known. Exits with 1 if any has none.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import dissect
import reference
from reference import Key, key_of

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
LAST_US = 253402300799999999  # RFC 3339 ends with the year 9999

# Public captures in which the two differ, each looked into.
KNOWN = {
    "ipv6-mobility-dst-opts.pcap": "tshark gives up at a malformed IPv6 option, which we skip",
    "pppoe-over-qinq.pcap": "an IP length takes in 6 bytes of padding, which PPPoE's leaves out",
    "weibo.pcap": "three gaps in the sequence are open at once, and the meter remembers one",
}

Row = dict[str, Any]


@dataclass
class Comparison:
    flowbpf: str
    decap: bool = False
    cache: Path | None = None
    totals: Counter[str] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)

    def rows(self, capture: Path, offload: str) -> list[Row]:
        done = subprocess.run([self.flowbpf, "flows", "--pcap", str(capture), "--format", "json",
                               "--features", "all", "--offload", offload,
                               *["--decap"] * self.decap], capture_output=True, text=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def differ(self, capture: Path, what: str) -> None:
        if capture.name in KNOWN:
            print(f"{capture}: {what}: {KNOWN[capture.name]}")
        else:
            self.differences.append(f"{capture}: {what}")

    def compare_tuples(self, capture: Path, packets: list[dissect.Packet]) -> None:
        theirs = Counter(key_of(p.protocol, p.source, p.destination) for p in packets)
        ours: Counter[Key] = Counter()
        for row in self.rows(capture, "keep"):
            ours[key_of(row["protocol"], *ends(row))] += row["fpackets"] + row["bpackets"]
        aside = reference.meter(packets, split=False)[1]
        reasons: Counter[str] = Counter()
        for key in sorted(theirs | ours):
            explained = Counter({reason: aside[key, reason] for reason in ("late", "duplicate")})
            self.totals["5-tuples"] += 1
            if ours[key] + explained.total() != theirs[key]:
                self.differ(capture, f"{key}: {ours[key]} packets, tshark {theirs[key]}")
                self.totals["5-tuples that differ otherwise"] += 1
            elif explained.total():
                reasons += explained
                self.totals["5-tuples with late or duplicate packets"] += 1
        for reason, count in reasons.items():
            print(f"{capture}: {count} packets are {reason}")
            self.totals[f"{reason} packets"] += count

    def compare_features(self, capture: Path, packets: list[dissect.Packet]) -> None:
        ours: dict[object, list[Row]] = {}
        for row in self.rows(capture, "split"):
            start_us = (datetime.fromisoformat(row["start"]) - EPOCH) // timedelta(microseconds=1)
            ours.setdefault((start_us, row["protocol"], *ends(row)), []).append(row)
        for flow in reference.meter(packets, split=True)[0]:
            identity = (min(flow.start_us, LAST_US), flow.protocol, flow.source, flow.destination)
            row = (ours.get(identity) or [{}]).pop(0)
            self.totals["flows"] += 1
            for name, expected in (("paper", flow.paper()), ("early", flow.early())):
                if wrong := [f"{feature} is {row.get(feature)}, not {value}"
                             for feature, value in expected.items() if row.get(feature) != value]:
                    self.differ(capture, f"{identity}: {wrong[0]}")
                    self.totals[f"flows whose {name} features differ"] += 1
        for identity_left, rows in ours.items():
            if rows:
                self.differ(capture, f"{identity_left}: a flow that tshark lacks")

    def compare(self, capture: Path) -> None:
        packets = list(dissect.packets(capture, self.decap, self.cache))
        self.totals.update(captures=1, packets=len(packets))
        self.compare_tuples(capture, packets)
        self.compare_features(capture, packets)


def ends(row: Row) -> tuple[dissect.End, dissect.End]:
    return (row["src_ip"], row["src_port"]), (row["dst_ip"], row["dst_port"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="captures, or folders of them")
    parser.add_argument("--flowbpf", default="build/flowbpf")
    parser.add_argument("--decap", action="store_true", help="compare the flows inside tunnels")
    parser.add_argument("--cache", type=Path, help="a folder that keeps tshark's output")
    options = parser.parse_args()
    comparison = Comparison(options.flowbpf, options.decap, options.cache)
    for path in options.paths:
        for capture in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if capture.is_file() and capture.suffix not in (".csv", ".md"):
                comparison.compare(capture)
    for difference in comparison.differences:
        print(f"DIFFERENT {difference}")
    for name, count in comparison.totals.items():
        print(f"{count:9} {name}")
    return bool(comparison.differences)


if __name__ == "__main__":
    sys.exit(main())
