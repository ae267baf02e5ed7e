"""Captures as people have them, and broken ones, through `flowbpf flows`."""

import bz2
import gzip
import json
import lzma
import random
import re
import select
import signal
import struct
import subprocess
import sys
import time

import pytest

import forms
from frames import (ACK, MACS, RST, SECOND, START, block, enhanced, flows, interface, ip, pcap,
                    pcap_records, saved, section, tcp, timed, udp, udp_header)
from program import FIXTURES, FLOWBPF, ROOT, flowbpf

YEAR = 365 * 86400 * SECOND
COUNTS = ("src_port", "fpackets", "fbytes", "bpackets", "bbytes", "duration", "end_reason")
CONVERSATION = [(40000, 4, 194, 3, 175, 6000, "fin"), (40000, 1, 69, 0, 0, 0, "stop")]


def counts(rows):
    return [tuple(row[name] for name in COUNTS) for row in rows]


def crosscheck(*words):
    done = subprocess.run([sys.executable, ROOT / "tools" / "crosscheck" / "crosscheck.py",
                           "--flowbpf", FLOWBPF, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return {name: int(count) for count, name in re.findall(r"^ +(\d+) (.*)", done.stdout, re.M)}


def joined_pcapng(captures):
    """One interface for each link type and its frames, so that tshark starts only once."""
    data = section() + b"".join(interface(link) for link, _ in captures)
    return data + b"".join(enhanced(at, time + at * 100 * SECOND, frame)
                           for at, (_, frames) in enumerate(captures)
                           for time, frame in timed(frames))


@pytest.mark.parametrize("name", forms.LINKS)
def test_every_link_type_gives_the_same_flows(tmp_path, name):
    assert counts(flows(saved(tmp_path, forms.linked(name)))[0]) == CONVERSATION


@pytest.mark.parametrize("name", forms.files())
def test_every_file_format_gives_the_same_flows(tmp_path, name):
    rows = flows(saved(tmp_path, forms.files()[name], name))[0]
    assert counts(rows) == CONVERSATION
    assert rows[0]["start"] == "2023-11-14T22:13:20.000000Z"


def test_link_types_and_tunnels_agree_with_tshark(tmp_path):
    captures = [(link, map(wrap, forms.PACKETS)) for link, wrap in forms.LINKS.values()]
    captures += [(101, map(wrap, forms.PACKETS)) for wrap in forms.TUNNELS.values()]
    totals = crosscheck("--decap", saved(tmp_path, joined_pcapng(captures)))
    assert totals["packets"] == len(captures) * len(forms.PACKETS)


def test_file_formats_agree_with_tshark(tmp_path):
    for name in ("merged.pcapng", "extended.erf", "modified.pcap"):
        saved(tmp_path, forms.files()[name], name)
    assert crosscheck(tmp_path)["packets"] == 3 * len(forms.PACKETS)


def test_features_of_real_programs_agree_with_tshark():
    assert crosscheck(FIXTURES / "lab.pcap")["flows"] > 50


def test_tunnels_stay_closed_without_decap(tmp_path):
    rows = flows(saved(tmp_path, pcap(timed(map(forms.TUNNELS["vxlan"], forms.PACKETS)))))[0]
    assert [(row["dst_port"], row["fpackets"]) for row in rows] == [(4789, 8)]


def test_each_packet_of_a_wifi_aggregate_counts(tmp_path):
    frame = forms.wifi(forms.subframe(udp(1)) + forms.subframe(udp(2)), 0x0188, b"\x80\0")
    assert flows(saved(tmp_path, pcap(timed([frame]), 105)))[0][0]["fbytes"] == 29 + 30


def test_the_summary_accounts_for_every_packet(tmp_path):
    raw = [tcp(RST), tcp(), ip(1, bytes(8)), ip(17, bytes(8), fragment=9), udp()[:22],
           ip(6, bytes(20)), udp(port=7)]
    data = joined_pcapng([(101, raw), (1, [MACS + b"\x08\x06" + bytes(28)]), (189, [bytes(64)]),
                          (105, [forms.wifi(bytes(40), 0x4108)])])
    messages = flows(saved(tmp_path, data), "--filter", "len != 38")[1].splitlines()
    assert "unsupported link type USB_LINUX (189)" in messages[0]
    assert messages[1] == ("flowbpf: 1 flow from 10 packets in 1 capture: 1 metered, 1 late, "
                           "1 not IP, 1 not TCP or UDP, 1 stray fragments, 1 truncated, "
                           "1 malformed, 1 encrypted Wi-Fi, 1 of an unsupported link type, "
                           "1 filtered out")


@pytest.mark.parametrize("link, wrap", [(113, forms.cooked), (276, forms.cooked2)])
def test_a_packet_forwarded_under_tcpdump_any_counts_once(tmp_path, link, wrap):
    frames = [wrap(packet, direction) for packet in (udp(), udp(back=True)) for direction in (0, 4)]
    rows, summary = flows(saved(tmp_path, pcap(timed(frames), link)))
    assert [(row["fpackets"], row["bpackets"]) for row in rows] == [(1, 1)]
    assert "2 duplicate" in summary


def test_fragments_count_toward_their_flow(tmp_path):
    datagram = udp_header(1992, 40000, 9) + bytes(1992)
    parts = [ip(17, datagram[:1000], fragment=0x2000), ip(17, datagram[1000:], fragment=125)]
    parts += [ip(44, struct.pack(">BxHI", 17, offset, 7) + part, "2001:db8::1", "2001:db8::2")
              for offset, part in ((1, datagram[:1000]), (1000, datagram[1000:]))]
    rows = flows(saved(tmp_path, pcap(timed(parts))))[0]
    assert [(row["fpackets"], row["fbytes"]) for row in rows] == [(2, 2040), (2, 2096)]


@pytest.mark.parametrize("offload, packets, size", [("keep", 1, 3040), ("split", 3, 3120)])
def test_an_ip_length_of_zero_is_the_frames(tmp_path, offload, packets, size):
    capture = saved(tmp_path, pcap(timed([tcp(ACK, 3000, length=0)]), snap=60))
    assert counts(flows(capture, "--offload", offload)[0])[0][1:3] == (packets, size)


@pytest.mark.parametrize("name", ["ethernet", "nflog", "null", "ppi", "cooked2", "radiotap"])
def test_a_filter_works_on_any_link_type(tmp_path, name):
    rows, summary = flows(saved(tmp_path, forms.linked(name)), "--filter", "ip6 and udp port 9")
    assert counts(rows) == CONVERSATION[1:] and "7 filtered out" in summary


def test_a_wrong_filter_is_misuse():
    assert "--filter 'prot 9'" in flows(FIXTURES / "lab.pcap", "--filter", "prot 9", status=2)[1]


def test_a_stream_joins_rotated_files_in_the_order_of_time(tmp_path):
    packets = timed(forms.PACKETS)
    for name, part in (("ring2", packets[:2]), ("ring0", packets[2:5]), ("ring1", packets[5:])):
        saved(tmp_path, pcap(part), name)
    assert counts(flows(tmp_path, "--stream")[0]) == CONVERSATION
    assert len(flows(tmp_path)[0]) == 4


def test_a_folder_is_read_at_any_depth_and_other_files_are_passed_over(tmp_path):
    saved(tmp_path, forms.linked("raw"), "a/b/no-suffix")
    for name, data in (("notes.txt", b"words " * 99), ("empty", b""), ("zeros", bytes(999)),
                       ("noise", random.Random(1).randbytes(99999)),
                       ("old.pcap.xz", lzma.compress(b"x"))):
        saved(tmp_path, data, name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    rows, messages = flows(tmp_path)
    assert counts(rows) == CONVERSATION
    assert "old.pcap.xz: it is xz data" in messages and len(messages.splitlines()) == 2


@pytest.mark.parametrize("data, cause", [
    (b"", "it is empty"),
    (b"src,dst\n1,2\n" * 9, "not a pcap, pcapng or ERF capture"),
    (bz2.compress(b"x"), "bzip2 -dc FILE"),
    (b"snoop\0\0\0" + bytes(20), "editcap FILE"),
    (pcap([])[:10], "cut off"),
    (pcap(timed([bytes(64)]), 189), "unsupported link type USB_LINUX (189)"),
    (pcap([]) + struct.pack("<IIII", 0, 0, 1 << 30, 0), "limit of 16 MiB"),
    (section() + enhanced(0, 0, udp()), "no known interface"),
    (section() + bytes(12), "no length"),
    (section() + interface(1, resolution=99), "time resolution"),
    (section() + interface(1) + block(6, bytes(12) + b"\xff" * 8), "longer than its block"),
    (gzip.compress(pcap([]))[:-8] + bytes(8), "gzip data is damaged"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_capture_gets_one_line_that_names_the_cause(tmp_path, data, cause):
    done = flowbpf("flows", "--format", "csv", "--pcap", saved(tmp_path, data), status=1)
    assert cause in done.stderr and "test.pcap" in done.stderr
    assert len(done.stderr.splitlines()) == 1 and not done.stdout


@pytest.mark.parametrize("name", ["big-endian.pcap", "merged.pcapng", "ethernet.erf", "gzip.pcap"])
def test_a_cut_off_capture_yields_the_flows_before_the_cut(tmp_path, name):
    rows, message = flows(saved(tmp_path, forms.files()[name][:-5]), status=1)
    assert counts(rows)[0] == CONVERSATION[0] and "cut off" in message


def test_a_cut_off_capture_does_not_hide_the_others(tmp_path):
    saved(tmp_path, forms.linked("raw")[:-5], "1")
    saved(tmp_path, forms.linked("raw"), "2")
    assert counts(flows(tmp_path, status=1)[0]) == CONVERSATION[:1] + CONVERSATION


def test_a_packet_dated_years_ahead_ends_no_other_flow(tmp_path):
    packets = timed([udp()] * 40000)
    for at in range(16383, 40000, 8192):
        packets[at] = (START + 9 * YEAR, udp(port=at))
    rows = flows(saved(tmp_path, pcap(packets)))[0]
    assert [row["fpackets"] for row in rows if row["src_port"] == 40000] == [39997]


def test_flows_still_time_out_after_the_clock_steps_back_by_years(tmp_path):
    packets = [(START + 9 * YEAR, udp(port=1))] + timed([udp()] * 70000, 10_000)
    rows = flows(saved(tmp_path, pcap(packets)))[0]
    assert [(row["src_port"], row["end_reason"]) for row in rows] == [(1, "timeout"),
                                                                      (40000, "stop")]


def many_flows(count, step):
    """One-packet flows, and a long one on port 9999 among them."""
    return pcap(timed((udp(port=9999) if at % 10 == 0 else udp(client=0x0a000000 + at)
                       for at in range(count)), step))


def test_only_open_flows_take_room(tmp_path):
    rows, summary = flows(saved(tmp_path, many_flows(100_000, SECOND)), "--max-flows", 40000)
    assert len(rows) == 90_001 and "ended early" not in summary


def test_at_the_limit_quiet_flows_end_early_and_no_packet_is_lost(tmp_path):
    rows, summary = flows(saved(tmp_path, many_flows(20000, 1)), "--max-flows", 100)
    assert [row["fpackets"] for row in rows if row["src_port"] == 9999] == [2000]
    assert sum(row["fpackets"] for row in rows) == 20000
    assert f"{sum(row['end_reason'] == 'evicted' for row in rows)} flows ended early" in summary


def test_output_is_the_same_on_any_number_of_threads(tmp_path):
    capture = saved(tmp_path, gzip.compress(many_flows(60000, 5000), 1))
    outputs = {flowbpf("flows", "--pcap", capture, "--format", "csv", "--threads", threads).stdout
               for threads in (1, 2, 3)}
    assert len(outputs) == 1 and outputs.pop().count("\n") == 54002


@pytest.fixture
def piped():
    with subprocess.Popen([FLOWBPF, "flows", "--pcap", "-", "--format", "json", "--timeout", "1"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as meter:
        meter.stdin.write(pcap([]))
        yield meter


def next_row(meter):
    assert select.select([meter.stdout], [], [], 30)[0], "no row came"
    row = json.loads(meter.stdout.readline())
    return row["src_port"], row["end_reason"]


def test_rows_from_a_pipe_appear_as_flows_end(piped):
    piped.stdin.write(pcap_records(timed([udp(port=1), tcp(RST, port=2)])))
    assert next_row(piped) == (2, "rst")
    piped.stdin.write(pcap_records([(START + 5 * SECOND, udp(port=3))]))
    assert next_row(piped) == (1, "timeout")


def test_a_flow_in_a_running_capture_times_out_with_no_further_packet(piped):
    piped.stdin.write(pcap_records([(time.time_ns() // 1000, udp(port=1))]))
    assert next_row(piped) == (1, "timeout")


def test_ctrl_c_on_a_pipe_writes_the_open_flows(piped):
    piped.stdin.write(pcap_records(timed([udp(port=1), tcp(RST, port=2)])))
    assert next_row(piped) == (2, "rst")
    piped.send_signal(signal.SIGINT)
    assert next_row(piped) == (1, "stop")
    assert piped.wait() == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_a_full_disk_is_one_line_and_a_failure(tmp_path, threads):
    with open("/dev/full", "w") as full:
        done = subprocess.run([FLOWBPF, "flows", "--threads", str(threads), "--pcap",
                               saved(tmp_path, many_flows(60000, SECOND))], stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_folders_logs_are_no_captures_and_its_wrecks_are_named(tmp_path):
    (tmp_path / "a.pcap").write_bytes((FIXTURES / "lab.pcap").read_bytes())
    (tmp_path / "a.pcap.labels.csv").write_text("src_ip,label\n")
    (tmp_path / "b.pcap").write_bytes(bytes(100))
    (tmp_path / "notes.log").write_text("0" * 40000)  # in ERF, padding
    first, second = flowbpf("flows", "--pcap", tmp_path).stderr.splitlines()
    assert f"passing over {tmp_path}/b.pcap" in first and "in 1 capture" in second
