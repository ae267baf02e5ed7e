"""Two hosts, `client` and `server`, and the link between them."""

import random
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from host import Host, wait_until


@dataclass(frozen=True)
class Link:
    """What describes the path and not the application."""

    ip_version: int = 4
    mtu: int = 1500
    delay_ms: int = 0
    tcp_timestamps: bool = True

    @staticmethod
    def draw(rng: random.Random) -> "Link":
        return Link(ip_version=rng.choice([4, 4, 6]),
                    mtu=rng.choice([1500, 1500, 1500, 1492, 1460, 1440, 1420, 1400, 1340]),
                    delay_ms=rng.choice([0, 2, 5, 10, 20, 40]),
                    tcp_timestamps=rng.random() < 0.6)

    def address(self, host: int) -> str:
        """From the ranges that RFC 5737 and RFC 3849 reserve for examples."""
        return f"192.0.2.{host}" if self.ip_version == 4 else f"2001:db8::{host}"


def ip(namespace: str, commands: Sequence[str]) -> None:
    subprocess.run(["ip", "-n", namespace, "-batch", "-"], input="\n".join(commands), text=True,
                   check=True)


def add_host(name: str, folder: Path, cleanup: ExitStack) -> Host:
    subprocess.check_call(["ip", "netns", "add", name])
    cleanup.callback(subprocess.check_call, ["ip", "netns", "delete", name])
    host = Host(name, folder)
    cleanup.callback(host.stop)
    return host


def plug_in(host: Host, number: int, link: Link) -> None:
    """Gives the host an eth0, whose other end is in the `wire` namespace under the host's name."""
    host.address = link.address(number)
    prefix = "24" if link.ip_version == 4 else "64 nodad"
    ip(host.name, [f"link add eth0 mtu {link.mtu} type veth peer name {host.name} netns wire",
                   f"address add {host.address}/{prefix} dev eth0",
                   "link set lo up", "link set eth0 up", "route add 224.0.0.0/4 dev eth0",
                   # Browsers ignore a network that has no default route. This one leads nowhere.
                   f"route add default via {link.address(99)}"])
    host.run("ethtool", "-K", "eth0", "tx", "off", "tso", "off", "gso", "off")
    host.run("sysctl", f"net.ipv4.tcp_timestamps={link.tcp_timestamps:d}")


def join(wire: Host, delay_ms: int) -> None:
    """Bridges the two hosts. VDE's wirefilter adds the delay, as not every kernel has netem."""
    sides = {"client": ["client", "server"]}
    if delay_ms:
        ip("wire", ["tuntap add near mode tap", "tuntap add far mode tap"])
        sides = {"client": ["client", "near"], "server": ["server", "far"]}
    for side, ports in sides.items():
        ip("wire", [f"link add {side}-side up type bridge mcast_snooping 0",
                    *(f"link set {port} master {side}-side up" for port in ports)])
    if delay_ms:
        hub = wire.folder / "hub"
        wire.start("vde_switch", "--hub", "--tap", "near", "--sock", hub)
        wait_until((hub / "ctl").exists, "vde_switch")
        wire.start("wirefilter", "-v", f"{hub}:tap://far", "-d", f"{delay_ms}+{delay_ms // 5}")
    wait_until(lambda: wire.run("bridge", "link").count("forwarding") == 2 * len(sides), "the link")


def connect(link: Link, folder: Path, cleanup: ExitStack) -> tuple[Host, Host]:
    """Makes the client and the server. `cleanup` stops their programs and removes them."""
    wire, client, server = (add_host(name, folder, cleanup)
                            for name in ("wire", "client", "server"))
    plug_in(client, 1, link)
    plug_in(server, 2, link)
    join(wire, link.delay_ms)
    return client, server
