"""Builds packets and capture files byte by byte, from the formats' specifications."""

import ipaddress
import json
import struct

from program import flowbpf

FIN, SYN, RST, ACK = 1, 2, 4, 16
SECOND = 1_000_000
START = 1_700_000_000 * SECOND
CLIENT, SERVER = "192.0.2.1", "198.51.100.2"
MACS = bytes.fromhex("020000000001020000000002")


def ip(protocol, body, source=CLIENT, destination=SERVER, fragment=0, identity=1, length=None):
    ends = ipaddress.ip_address(source).packed + ipaddress.ip_address(destination).packed
    if len(ends) == 32:
        return struct.pack(">IHBB", 6 << 28, len(body), protocol, 64) + ends + body
    return struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(body) if length is None else length,
                       identity, fragment, 64, protocol, 0) + ends + body


def udp_header(size, source_port, destination_port):
    return struct.pack(">HHHH", source_port, destination_port, 8 + size, 0)


def udp(size=10, port=40000, back=False, client=CLIENT, server=SERVER):
    step = -1 if back else 1
    return ip(17, udp_header(size, *(port, 9)[::step]) + bytes(size), *(client, server)[::step])


def tcp(flags=ACK, size=0, seq=1, ack=1, port=40000, back=False, mss=0, **options):
    step = -1 if back else 1
    option = struct.pack(">BBH", 2, 4, mss) if mss else b""
    header = struct.pack(">HHIIBBHHH", *(port, 9)[::step], seq % 2**32, ack % 2**32,
                         (5 + len(option) // 4) << 4, flags, 1000, 0, 0)
    return ip(6, header + option + bytes(size), *(CLIENT, SERVER)[::step], **options)


def ethertype(packet):
    return b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\x00"


def ethernet(packet):
    return MACS + ethertype(packet) + packet


def timed(frames, step=1000):
    """Gives frames their times in microseconds."""
    return [(START + at * step, frame) for at, frame in enumerate(frames)]


def pcap_records(frames, order="<", scale=1, snap=None, padding=b""):
    return b"".join(struct.pack(order + "IIII", time // SECOND, time % SECOND * scale + scale - 1,
                                len(frame[:snap]), len(frame)) + padding + frame[:snap]
                    for time, frame in frames)


def pcap(frames, link=101, order="<", magic=0xa1b2c3d4, **options):
    return (struct.pack(order + "IHHIIII", magic, 2, 4, 0, 0, 262144, link) +
            pcap_records(frames, order, **options))


def padded(data):
    return data + bytes(-len(data) % 4)


def block(kind, body, order="<"):
    size = struct.pack(order + "I", len(padded(body)) + 12)
    return struct.pack(order + "I", kind) + size + padded(body) + size


def section(order="<"):
    return block(0x0a0d0d0a, struct.pack(order + "IHHq", 0x1a2b3c4d, 1, 0, -1), order)


def interface(link, order="<", snap=0, resolution=6, offset=0):
    return block(1, struct.pack(order + "HHIHHB3xHHqI", link, 0, snap, 9, 1, resolution, 14, 8,
                                offset, 0), order)


def enhanced(number, ticks, frame, order="<"):
    return block(6, struct.pack(order + "IIIII", number, ticks >> 32, ticks % 2**32, len(frame),
                                len(frame)) + frame, order)


def erf(frames, kind=2, lead=b"\0\0", extension=b""):
    records = []
    for time, frame in frames:
        body = extension + lead + frame
        body += bytes(-len(body) % 8)
        records.append(struct.pack("<Q", (time << 32) // SECOND) +
                       struct.pack(">BBHHH", kind | 0x80 * bool(extension), 4, 16 + len(body), 0,
                                   len(frame)) + body)
    return b"".join(records)


def saved(folder, data, name="test.pcap"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def flows(path, *options, status=0):
    """The rows of `flowbpf flows`, and its messages."""
    done = flowbpf("flows", "--format", "json", "--pcap", path, *options, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr
