"""What the built-in models learn from: the classes, and a balanced, varied sample of flows."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from conversations import UDP, Conversation, read_capture, write_capture
from variants import invented, variant

UNKNOWN = "unknown"
# Each class, and the labels of nDPI and of the lab that it takes in.
CLASSES = {
    "dns": "dns mdns llmnr",
    "http": "http http_proxy",
    "tls": "tls",
    "quic": "quic",
    "ssh": "ssh",
    "ntp": "ntp",
    "rtc": "rtc stun rtp srtp rtcp dtls",
    "mail": "smtp imap pop3 smtps imaps pops",
    "bittorrent": "bittorrent",
    "vpn": "openvpn wireguard ipsec softether tinc tailscale cloudflarewarp pptp",
}
CLASS_OF = {label: name for name, labels in CLASSES.items() for label in labels.split()}
# These name a service that runs over one of the classes, so neither answer would be wrong.
AMBIGUOUS = {"applepush", "avastsecuredns", "google", "json-rpc", "kakaotalk_voice", "linecall",
             "soap", "ultrasurf", "websocket"}
# Training flows a class. Where classes look alike, as in mid-stream, these act as the prior.
QUOTA = {"tls": 90000, "http": 44000, "dns": 52000, "quic": 18000, "rtc": 20000, "ssh": 8000,
         "ntp": 1800, "mail": 8000, "bittorrent": 9000, "vpn": 4800, UNKNOWN: 30000}
INVENTED = 26000  # more unknown flows, so that no class claims the sizes that nothing was seen at


def class_of(flow: Conversation) -> str:
    return CLASS_OF.get(flow.label, UNKNOWN)


def is_usable(flow: Conversation, source: str) -> bool:
    if flow.label in {"smtps", "imaps", "pops"}:
        return flow.sizes[0] < 0  # STARTTLS. Mail that is in TLS from the start is just TLS.
    if source == "mobile" and flow.protocol != UDP:
        return flow.label in {"tls", "http", "dns", "whatsapp"}  # the rest are guesses by port
    return flow.label not in AMBIGUOUS


def read_folder(lister: Path, folder: Path) -> list[Conversation]:
    """The usable flows of every labelled capture in a folder."""
    captures = [path.with_name(path.name.removesuffix(".labels.csv"))
                for path in sorted(folder.glob("*.labels.csv"))]
    if not captures:
        raise SystemExit(f"{folder}: no labelled captures")
    return [flow for capture in captures for flow in read_capture(lister, capture)
            if is_usable(flow, folder.name)]


def draw(flows: list[Conversation], count: int, rng: random.Random) -> list[Conversation]:
    """A capture's share of a label grows with the square root of its flows, so none dominates."""
    distinct = list(dict.fromkeys(flows))
    crowd = Counter((flow.capture, flow.label) for flow in distinct)
    weights = [1 / math.sqrt(crowd[flow.capture, flow.label]) for flow in distinct]
    return rng.choices(distinct, weights, k=count)


def training_sample(public: list[Conversation], lab: list[Conversation],
                    seed: int) -> list[Conversation]:
    """Variants of the flows, labelled with their classes."""
    rng = random.Random(seed)
    sample = [invented(rng) for _ in range(INVENTED)]
    for name, quota in QUOTA.items():
        real, recorded = ([flow for flow in flows if class_of(flow) == name]
                          for flows in (public, lab))
        # The lab has few programs, so it fills in where real networks gave little.
        lab_share = max(0.33, min(0.85, 1 - len(real) / 400)) if real else 1
        for flows, share in ((real, 1 - lab_share), (recorded, lab_share)):
            if flows:
                sample += [variant(replace(flow, label=name), rng)
                           for flow in draw(flows, round(share * quota), rng)]
    return sample


def write_folder(folder: Path, flows: Iterable[Conversation]) -> None:
    """Keeps a file for each original capture, so that flowbpf can hold whole captures out."""
    by_capture = defaultdict(list)
    for flow in flows:
        by_capture[flow.capture].append(flow)
    folder.mkdir()
    for capture, members in by_capture.items():
        write_capture(folder / f"{capture}.pcap", members)
