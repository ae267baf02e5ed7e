"""IPFIX collectors on loopback: the real nfcapd, and a recorder whose bytes tshark decodes."""

import csv
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import frames
from network import wait_for


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Nfcapd:
    """Collects into a folder for as long as its `with` block lasts."""

    def __init__(self, folder, port=None, prefix=()):
        self.folder, self.port, self.prefix = folder, port or free_port(), prefix
        self.address = f"127.0.0.1:{self.port}"

    def queued_bytes(self):
        """None until it listens."""
        for line in Path(f"/proc/{self.process.pid}/net/udp").read_text().splitlines():
            if line.split()[1] == f"0100007F:{self.port:04X}":
                return int(line.split()[4].split(":")[1], 16)

    def __enter__(self):
        self.folder.mkdir(exist_ok=True)
        self.process = subprocess.Popen(
            [*self.prefix, "nfcapd", "-w", self.folder, "-b", "127.0.0.1", "-p", str(self.port)],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: self.queued_bytes() is not None)
        return self

    def __exit__(self, *failure):
        try:
            wait_for(lambda: not self.queued_bytes())
            time.sleep(0.1)
        finally:
            self.process.terminate()
            self.process.wait()

    def records(self):
        text = subprocess.run(["nfdump", "-R", self.folder, "-o", "csv"], check=True, text=True,
                              capture_output=True).stdout
        return list(csv.DictReader(text.split("Summary")[0].splitlines()))


class Recorder:
    """Keeps the messages of one TCP connection, or of a UDP socket."""

    def __init__(self, tcp=False, port=0):
        self.tcp, self.data, self.stopping = tcp, b"", False
        self.socket = socket.socket(type=socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(("127.0.0.1", port))
        self.socket.settimeout(0.1)
        if tcp:
            self.socket.listen()
        self.port = self.socket.getsockname()[1]
        self.address = f"{'tcp://' * tcp}127.0.0.1:{self.port}"
        self.thread = threading.Thread(target=self.record)

    def record(self):
        source = None if self.tcp else self.socket
        while True:
            try:
                if not source:
                    source = self.socket.accept()[0]
                    source.settimeout(0.1)
                if not (data := source.recv(65536)):
                    break
                self.data += data
            except TimeoutError:
                if self.stopping:
                    break
        if source:
            source.close()

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *failure):
        self.stopping = True
        self.thread.join()
        self.socket.close()

    def messages(self):
        at = 0
        while at + 4 <= len(self.data):
            size = struct.unpack_from(">H", self.data, at + 2)[0]
            yield self.data[at:at + size]
            at += size

    def decode(self, folder, *fields):
        """For each of tshark's `fields`, its values in all messages. It must have no complaint."""
        packets = [frames.ip(17, frames.udp_header(len(message), 40000, 4739) + message)
                   for message in self.messages()]
        path = frames.saved(folder, frames.pcap(frames.timed(packets)), "ipfix.pcap")
        text = subprocess.run(["tshark", "-r", path, "-T", "fields", "-e", "_ws.expert",
                               *(f"-ecflow.{field}" for field in fields)],
                              check=True, capture_output=True, text=True).stdout
        complaints, *columns = zip(*(line.split("\t") for line in text.splitlines()))
        assert not any(complaints)
        return [[value for cell in column if cell for value in cell.split(",")]
                for column in columns]
