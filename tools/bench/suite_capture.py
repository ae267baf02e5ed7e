"""Capture files to rows, beside the flow meters that Debian ships. Every peer reads a file."""

import os
import shutil
import socket
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from harness import HERE, PEAK_MB, SECONDS, Bench, Case, Command, Figures, Run, time_command

PACKETS = 8_000_000
FLOWS = 400_000
FIXTURE = HERE.parents[1] / "tests" / "fixtures" / "lab.pcap"

Trace = Callable[[], Path]


def write_output(command: Command, path: Path) -> None:
    with open(path, "wb") as out:
        subprocess.run(command, stdout=out, check=True)


def trace(bench: Bench, packets: int = PACKETS, flows: int = FLOWS, kind: str = "mixed") -> Path:
    """Copies of the conversations in the data folder, or else of the project's own."""
    command: Command = [bench.program("capture_trace"), str(packets), str(flows), kind,
                        bench.data or FIXTURE]
    name = f"trace-{'data' if bench.data else 'lab'}-{kind}-{packets}-{flows}.pcap"
    return bench.cached(name, partial(write_output, command))


def gzipped(bench: Bench) -> Path:
    plain = trace(bench)
    return bench.cached(f"{plain.name}.gz", partial(write_output, ["gzip", "-c", plain]))


def pcapng(bench: Bench) -> Path:
    plain = trace(bench)
    return bench.cached(f"{plain.name}ng",
                        partial(write_output, ["editcap", "-F", "pcapng", plain, "-"]))


def flowbpf(bench: Bench, capture: Trace, *words: str) -> Figures:
    with tempfile.TemporaryDirectory(dir=bench.scratch("")) as folder:
        return time_command([bench.flowbpf, *words, "--pcap", capture()], Path(folder) / "rows")


def peer(name: str, options: Command, capture: Path) -> Figures:
    """Runs a peer whose last option takes the capture. None of them reads gzip itself."""
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or name
    if capture.suffix == ".gz":
        return time_command(["sh", "-c", 'gzip -dc "$0" | "$@" /dev/stdin', capture, program,
                             *options])
    return time_command([program, *options, capture])


def softflowd(bench: Bench, capture: Trace) -> Figures:
    """It can only export, so it sends to a loopback socket of ours that nothing reads."""
    with socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))
        return peer("softflowd", ["-d", "-6", "-v", "9", "-m", "4000000", "-c", "none", "-n",
                                  f"127.0.0.1:{sink.getsockname()[1]}", "-r"], capture())


def nfpcapd(bench: Bench, capture: Trace) -> Figures:
    """It refuses pipes, so gzip has to go through a file."""
    with tempfile.TemporaryDirectory(dir=bench.scratch("")) as folder:
        if capture().suffix != ".gz":
            return peer("nfpcapd", ["-w", folder, "-r"], capture())
        return time_command(["sh", "-c", 'gzip -dc "$0" > "$1/in" && nfpcapd -w "$1" -r "$1/in"',
                             capture(), folder])


def argus(bench: Bench, capture: Trace) -> Figures:
    with tempfile.TemporaryDirectory(dir=bench.scratch("")) as folder:
        return peer("argus", ["-X", "-S", "60", "-w", f"{folder}/flows", "-r"], capture())


def ndpi(bench: Bench, capture: Trace) -> Figures:
    with tempfile.TemporaryDirectory(dir=bench.scratch("")) as folder:
        return peer("ndpiReader", ["-q", "-C", f"{folder}/flows.csv", "-i"], capture())


def ours(bench: Bench, capture: Trace, *words: str) -> dict[str, Run]:
    return {"flowbpf": partial(flowbpf, bench, capture, *words),
            "flowbpf, 1 thread": partial(flowbpf, bench, capture, *words, "--threads", "1")}


def metering(bench: Bench, name: str, capture: Trace, output: str = "csv") -> Case:
    peers = {run.__name__: partial(run, bench, capture) for run in (softflowd, nfpcapd, argus)}
    return Case(name, [SECONDS, PEAK_MB],
                {**ours(bench, capture, "flows", "--format", output), **peers}, capture)


def cases(bench: Bench) -> Iterator[Case]:
    plain = partial(trace, bench)
    for output in ("csv", "json", "arff"):
        yield metering(bench, output, plain, output)
    yield metering(bench, "gzip", partial(gzipped, bench))
    yield metering(bench, "pcapng", partial(pcapng, bench))
    yield metering(bench, "ipv6", partial(trace, bench, kind="ipv6"))
    yield Case("classes", [SECONDS, PEAK_MB],
               {**ours(bench, plain, "classify", "--format", "csv"),
                "ndpiReader": partial(ndpi, bench, plain)}, plain)
    for name, capture in (("tenth", partial(trace, bench, PACKETS // 10, FLOWS // 10)),
                          ("one-packet-flows", partial(trace, bench, 10_000_000, 10_000_000))):
        yield Case(name, [SECONDS, PEAK_MB], ours(bench, capture, "flows", "--format", "csv"),
                   capture, slow=True)
