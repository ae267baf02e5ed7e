"""One short conversation, in every link type and file format that flowbpf reads.

Run with a folder as its argument, this writes them there as seeds for the fuzz targets.
"""

import gzip
import struct
import sys
from pathlib import Path

from frames import (ACK, FIN, MACS, SECOND, SYN, block, enhanced, erf, ethernet, ethertype,
                    interface, ip, padded, pcap, saved, section, tcp, timed, udp, udp_header)

PACKETS = [tcp(SYN, seq=0, mss=1460), tcp(SYN | ACK, seq=0, back=True, mss=1460), tcp(size=30),
           tcp(size=51, back=True), tcp(FIN | ACK, seq=31), tcp(FIN | ACK, seq=52, back=True),
           tcp(seq=32), udp(21, client="2001:db8::1", server="2001:db8::2")]


def snap(packet):
    return b"\xaa\xaa\3\0\0\0" + ethertype(packet) + packet


def ppp(packet):
    return (b"\0\x57" if packet[0] >> 4 == 6 else b"\0\x21") + packet


def family(packet, order):
    return struct.pack(order + "I", 30 if packet[0] >> 4 == 6 else 2) + packet


def cooked(packet, direction=0):
    return struct.pack(">HHH8x", direction, 1, 6) + ethertype(packet) + packet


def cooked2(packet, direction=0, index=2):
    return ethertype(packet) + struct.pack(">HIHBB8x", 0, index, 1, direction, 6) + packet


def nflog(packet):
    return (bytes([10 if packet[0] >> 4 == 6 else 2, 0, 0, 0]) +
            struct.pack("<HH4sHH", 6, 10, b"x", 4 + len(packet), 9) + padded(packet))


def wifi(body, control=0x0108, rest=b""):
    return struct.pack("<HH", control, 0) + MACS + MACS[:6] + bytes(2) + rest + body


def radiotap(frame, flags=0):
    return struct.pack("<HHII4xQB", 0, 25, 0x80000003, 0, 0, flags) + frame


def subframe(packet):
    return padded(MACS + struct.pack(">H", len(snap(packet))) + snap(packet))


LINKS = {
    "ethernet": (1, ethernet),
    "llc-snap": (1, lambda p: MACS + struct.pack(">H", len(snap(p))) + snap(p)),
    "qinq": (1, lambda p: MACS + b"\x88\xa8\0\5\x81\0\0\6" + ethertype(p) + p),
    "mpls": (1, lambda p: MACS + b"\x88\x47\0\1\0\x40\0\2\1\x40" + p),
    "pppoe": (1, lambda p: MACS + b"\x88\x64\x11\0\0\1" + struct.pack(">H", len(p) + 2) + ppp(p)),
    "erspan": (1, lambda p: ethernet(ip(47, b"\x10\0\x88\xbe\0\0\0\1\x10" + bytes(7) + ethernet(p),
                                        "203.0.113.1", "203.0.113.2"))),
    "raw": (101, bytes),
    "null": (0, lambda p: family(p, "<")),
    "loop": (108, lambda p: family(p, ">")),
    "cooked": (113, cooked),
    "cooked2": (276, cooked2),
    "ppp": (9, ppp),
    "ppp-hdlc": (50, lambda p: b"\xff\3" + ppp(p)),
    "cisco-hdlc": (104, lambda p: b"\x0f\0" + ethertype(p) + p),
    "fddi": (10, lambda p: b"\x50" + MACS + snap(p)),
    "nflog": (239, nflog),
    "ppi": (192, lambda p: struct.pack("<HHI", 0, 8, 1) + ethernet(p)),
    "pktap": (258, lambda p: struct.pack("<III96x", 108, 1, 1) + ethernet(p)),
    "wifi": (105, lambda p: wifi(snap(p))),
    "wifi-qos-wds": (105, lambda p: wifi(snap(p), 0x0388, bytes(8))),
    "wifi-aggregate": (105, lambda p: wifi(subframe(p), 0x0188, b"\x80\0")),
    "radiotap": (127, lambda p: radiotap(wifi(snap(p)))),
    "radiotap-padded": (127, lambda p: radiotap(wifi(snap(p), 0x0188, bytes(4)), 0x20)),
}


def in_udp(port, body):
    return ip(17, udp_header(len(body), 50000, port) + body, "203.0.113.1", "203.0.113.2")


TUNNELS = {
    "gre": lambda p: ip(47, b"\x20\0" + ethertype(p) + bytes(4) + p),
    "ip-in-ip": lambda p: ip(41 if p[0] >> 4 == 6 else 4, p),
    "vxlan": lambda p: in_udp(4789, b"\x08" + bytes(7) + ethernet(p)),
    "geneve": lambda p: in_udp(6081, b"\0\0\x65\x58" + bytes(4) + ethernet(p)),
    "gtp": lambda p: in_udp(2152, struct.pack(">BBHI", 0x30, 0xff, len(p), 1) + p),
}


def linked(name):
    link, wrap = LINKS[name]
    return pcap(timed(map(wrap, PACKETS)), link)


def merged_pcapng():
    """Two sections of opposite byte order, whose interfaces differ in every way."""
    data = b""
    for order, part in (("<", timed(PACKETS)[:4]), (">", timed(PACKETS)[4:])):
        data += (section(order) + interface(1, order, snap=200) + block(0x777, b"odd", order) +
                 interface(101, order, resolution=9, offset=1000))
        for at, (time, packet) in enumerate(part):
            data += (enhanced(1, (time - 1000 * SECOND) * 1000 + 999, packet, order) if at % 2
                     else enhanced(0, time, ethernet(packet), order))
    return data


def files():
    plain = pcap(timed(PACKETS))
    return {
        "big-endian.pcap": pcap(timed(PACKETS), order=">"),
        "nanoseconds.pcap": pcap(timed(PACKETS), magic=0xa1b23c4d, scale=1000),
        "modified.pcap": pcap(timed(PACKETS), magic=0xa1b2cd34, padding=bytes(8)),
        "short-snap.pcap": pcap(timed(PACKETS), snap=46),
        "gzip.pcap": gzip.compress(plain),
        "gzip-members.pcap": gzip.compress(plain[:99]) + gzip.compress(plain[99:]) + bytes(9),
        "merged.pcapng": merged_pcapng(),
        "ethernet.erf": erf(timed(map(ethernet, PACKETS))),
        "extended.erf": erf(timed(map(ethernet, PACKETS)), extension=b"\x91" + bytes(7) + b"\x11" +
                            bytes(7)),
        "sonet.erf": erf(timed(map(ppp, PACKETS)), 1, b""),
        "atm.erf": erf(timed(map(snap, PACKETS)), 3, bytes(4)),
    }


def write_seeds(folder):
    captures = {**files(), **{f"{name}.pcap": linked(name) for name in LINKS}}
    for name, data in captures.items():
        saved(folder / name.split(".")[1], data, name)
    for name, wrap in {**TUNNELS, "raw": bytes}.items():
        for at in (0, 2, -1):
            saved(folder / "packet", b"\1" + ethernet(wrap(PACKETS[at])), f"{name}{at}")


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
