"""The kernel's side: the XDP program, compiled trees, a live veth and the harvester. Needs root."""

import contextlib
import json
import os
import re
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from harness import (HERE, Bench, BenchError, Case, Command, Figures, Metric, Run, read_figures,
                     time_command)

NS = Metric("ns", "ns", "lower")
LOST = Metric("lost", "packets lost", None)
RATE = Metric("packets_a_second", "packets a second", None)
FLOWS_A_SECOND = Metric("flows_a_second", "flows a second", None)
DUMP_SECONDS = Metric("dump_seconds", "seconds to dump", None)

LIVE_FLOWS = 100_000
LIVE_WARMING = 4_000_000  # most flows are then past their early segments
LIVE_PACKETS = 5_000_000
HARVEST_FLOWS = 1_000_000
HARVEST_TIMEOUT = 8  # longer than filling the table takes
IDLE_SECONDS = 2
SOAK_MINUTES = 15
SOAK_MODELS = ("builtin:kernel", "builtin:default")
FIXTURE = HERE.parents[1] / "tests" / "fixtures" / "lab.pcap"


def taking_turns(command: Command, names: dict[str, str]) -> dict[str, Run]:
    """For a program that times them all in one run: it runs again when one is asked for twice."""
    figures: Figures = {}

    def one(key: str) -> Figures:
        if key not in figures:
            figures.update(read_figures(command))
        return {"ns": figures.pop(key) - figures["nothing"]}

    return {name: partial(one, key) for name, key in names.items()}


def run(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(done.stderr.strip())
    return done.stdout


@contextlib.contextmanager
def veth() -> Iterator[Command]:
    """The prefix that runs a command in a new namespace, where `out` leads to `in`."""
    name = f"flowbpf-bench-{os.getpid()}"
    run(["ip", "netns", "add", name])
    try:
        run(["ip", "-n", name, "link", "add", "in", "type", "veth", "peer", "name", "out"])
        for link in ("in", "out"):
            run(["ip", "-n", name, "link", "set", link, "addrgenmode", "none", "up"])
        yield ["ip", "netns", "exec", name]
    finally:
        run(["ip", "netns", "del", name])


@contextlib.contextmanager
def running(command: Command) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:
            time.sleep(2)
            yield child
        finally:
            child.terminate()


def cpu_ns(child: subprocess.Popen[bytes] | None) -> int:
    tasks = Path(f"/proc/{child.pid}/task").iterdir() if child else []
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks)


def blast(bench: Bench, inside: Command, child: subprocess.Popen[bytes] | None) -> Figures:
    """CPU time a packet, of the meter and of the sender, in whose softirq the packets arrive."""
    command = [*inside, bench.program("blast"), "out", str(LIVE_FLOWS)]
    run([*command, str(LIVE_WARMING)])
    before = cpu_ns(child)
    sender = time_command([*command, str(LIVE_PACKETS)])
    time.sleep(0.5)
    return {"ns": (sender["cpu_seconds"] * 1e9 + cpu_ns(child) - before) / LIVE_PACKETS,
            "packets_a_second": LIVE_PACKETS / sender["seconds"]}


def added(bench: Bench, meter: Command, metered: Callable[[Command], int]) -> Figures:
    with veth() as inside:
        alone = blast(bench, inside, None)
        with running([*inside, *meter]) as child:
            figures = blast(bench, inside, child)
            return {**figures, "ns": figures["ns"] - alone["ns"],
                    "lost": LIVE_WARMING + LIVE_PACKETS - metered(inside)}


def live_flowbpf(bench: Bench, mode: str) -> Figures:
    def metered(inside: Command) -> int:
        status = json.loads(run([*inside, bench.flowbpf, "status", "--format", "json"]))
        return int(status["packets"]["metered"])

    return added(bench, [bench.flowbpf, "attach", "in", "--mode", mode, "--format", "csv"], metered)


def live_softflowd(bench: Bench) -> Figures:
    control = bench.scratch("softflowd.ctl")

    def metered(_: Command) -> int:
        found = re.search(r"Packets processed: (\d+)",
                          run(["softflowctl", "-c", control, "statistics"]))
        return int(found[1]) if found else 0

    return added(bench, ["softflowd", "-d", "-i", "in", "-m", str(2 * LIVE_FLOWS), "-c", control,
                         "-p", bench.scratch("softflowd.pid")], metered)


def harvest(bench: Bench, model: str, by_timeout: bool) -> Figures:
    """Reaps, classifies and writes a full table: at `detach`, or as its flows time out."""
    output = bench.scratch("harvest.csv")
    output.unlink(missing_ok=True)
    timeout = HARVEST_TIMEOUT if by_timeout else 600
    with veth() as inside, running([*inside, bench.flowbpf, "attach", "in", "--model", model,
                                    "--timeout", str(timeout), "--output", output]) as child:
        run([*inside, bench.program("fill"), "in", str(HARVEST_FLOWS), "10"])
        dump = time_command([*inside, bench.flowbpf, "dump"])
        early, before = output.stat().st_size > 1000, cpu_ns(child)
        time.sleep(timeout + 3 if by_timeout else 0)
        seconds = (cpu_ns(child) - before) / 1e9
        seconds += time_command([*inside, bench.flowbpf, "detach", "in"])["seconds"]
    with output.open("rb") as rows:
        written = sum(1 for _ in rows) - 1
    output.unlink()
    if early or written != HARVEST_FLOWS:
        raise BenchError("the table was too slow to fill" if early else f"{written} flows written")
    return {"flows_a_second": written / seconds, "dump_seconds": dump["seconds"]}


def soak(bench: Bench) -> Figures:
    """Flows come and go, commands are answered and models swapped. Growth is from minute 2 on."""
    samples: list[tuple[float, int]] = []
    with veth() as inside, running([*inside, bench.flowbpf, "attach", "in", "--timeout", "5",
                                    "--format", "csv"]) as child:
        process, start = Path(f"/proc/{child.pid}"), time.monotonic()
        while time.monotonic() - start < SOAK_MINUTES * 60:
            model = SOAK_MODELS[len(samples) % 2]
            run([*inside, bench.program("blast"), "out", "1000000", "20000"])
            for words in (["status"], ["dump"], ["reload", "in", "--model", model]):
                run([*inside, bench.flowbpf, *words])
            time.sleep(5.5)
            samples.append((int((process / "statm").read_text().split()[1]) * 4096 / 2**20,
                            len(list((process / "fd").iterdir()))))
        table = json.loads(run([*inside, bench.flowbpf, "status", "--format", "json"]))["table"]
    early, late = samples[12:24], samples[-12:]
    return {"flows": table["created"], "mb": max(late)[0], "mb_grown": max(late)[0] - max(early)[0],
            "descriptors_grown": late[-1][1] - early[-1][1]}


def idle(bench: Bench) -> Figures:
    with veth() as inside, running([*inside, bench.flowbpf, "attach", "in"]) as child:
        before = cpu_ns(child)
        time.sleep(IDLE_SECONDS)
        return {"percent": (cpu_ns(child) - before) / IDLE_SECONDS / 1e7}


def cases(bench: Bench) -> Iterator[Case]:
    for flows in (1000, 1_000_000):
        yield Case(f"xdp-{flows}", [NS], taking_turns(
            [bench.program("datapath"), str(flows)],
            {"flowbpf, decided flows": "decided", "flowbpf, metering alone": "metering",
             "minimal counter": "counter"}))
    captures, cascade = bench.data / "protocols" if bench.data else FIXTURE, bench.scratch("tree")
    for name, repeats in (("tree-random-flows", "1"), ("tree-repeated-flows", "256")):
        yield Case(name, [NS], taking_turns(
            [bench.program("tree"), cascade, repeats, captures],
            {"flowbpf": "compiled", "walked from an array": "walked"}),
            prepare=partial(run, [bench.flowbpf, "train", "--pcap", captures, "--label-by", "csv",
                                  "--features", "early", "--at", "2,4,8", "--max-depth", "12",
                                  "-o", cascade]))
    yield Case("veth", [NS, RATE, LOST], {
        "flowbpf --mode tc": partial(live_flowbpf, bench, "tc"),
        "flowbpf --mode xdp": partial(live_flowbpf, bench, "xdp"),
        "softflowd": partial(live_softflowd, bench)})
    for name, by_timeout in (("harvest-at-detach", False), ("harvest-by-timeout", True)):
        yield Case(name, [FLOWS_A_SECOND, DUMP_SECONDS], {
            "flowbpf, default model": partial(harvest, bench, "builtin:default", by_timeout),
            "flowbpf, kernel cascade": partial(harvest, bench, "builtin:kernel", by_timeout)})
    yield Case("idle", [Metric("percent", "% of a core", None)], {"flowbpf": partial(idle, bench)})
    yield Case("soak", [Metric(key, key.replace("_", " "), None) for key in
                        ("flows", "mb", "mb_grown", "descriptors_grown")],
               {"flowbpf": partial(soak, bench)}, slow=True)
