"""Runs programs in one network namespace, each for a bounded time."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

PATIENCE_S = 60  # a browser's first start on a busy machine takes half of this


class LabError(Exception):
    """A program did not do its part, so the recording cannot be trusted."""


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {what}")
        time.sleep(0.05)


def end(process: "subprocess.Popen[bytes]") -> None:
    """Ends a program that Host.start() returned, and its children."""
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(3)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def finish(process: "subprocess.Popen[bytes]") -> None:
    """Waits for a program that Host.start() returned to succeed."""
    wait_until(lambda: process.poll() is not None, "a program to end")
    if process.returncode:
        raise LabError(f"{process.args!r} exited with {process.returncode}")


class Host:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.address = ""
        self.started: list[subprocess.Popen[bytes]] = []

    @property
    def bracketed(self) -> str:
        """The address as it stands before a port."""
        return f"[{self.address}]" if ":" in self.address else self.address

    def command(self, words: Iterable[object]) -> list[str]:
        return ["nsenter", f"--net=/run/netns/{self.name}", *map(str, words)]

    def run(self, *words: object, text: str = "", may_fail: bool = False) -> str:
        """Runs a program to its end, with `text` as input, and returns its output."""
        done = subprocess.run(self.command(("timeout", PATIENCE_S, *words)), input=text,
                              cwd=self.folder, capture_output=True, errors="replace")
        if done.returncode and not may_fail:
            raise LabError(f"{words[0]} exited with {done.returncode}: {done.stderr[-600:]}")
        return done.stdout

    def start(self, *words: object) -> "subprocess.Popen[bytes]":
        """Starts a program that runs until stop(). Its input stays open."""
        with open(self.folder / "log", "ab") as log:
            process = subprocess.Popen(self.command(words), cwd=self.folder, stdin=subprocess.PIPE,
                                       stdout=log, stderr=log, start_new_session=True)
        self.started.append(process)
        return process

    def serve(self, port: int, *words: object) -> "subprocess.Popen[bytes]":
        """Starts a server and waits until it listens on `port`."""
        process = self.start(*words)

        def listens() -> bool:
            if process.poll() is not None:
                raise LabError(f"{words[0]} exited with {process.returncode}")
            return bool(self.run("ss", "-Hlntu", f"sport = {port}"))

        wait_until(listens, f"{words[0]} to listen")
        return process

    def converse(self, words: Iterable[object], keys: Iterable[tuple[float, str]]) -> None:
        """Types into a program: each piece of text after its pause in seconds."""
        process = self.start(*words)
        assert process.stdin
        with suppress(BrokenPipeError, subprocess.TimeoutExpired):
            for pause_s, text in keys:
                time.sleep(pause_s)
                os.write(process.stdin.fileno(), text.encode())
            process.wait(2)
        end(process)

    def stop(self) -> None:
        while self.started:
            end(self.started.pop())
