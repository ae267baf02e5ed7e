"""OpenVPN and WireGuard, with web traffic and pings inside."""

import shutil
from pathlib import Path

from certificates import make_identity
from host import Host, end, wait_until
from session import Session

INNER = {"client": "198.51.100.1", "server": "198.51.100.2"}
INNER_PORT = 8080


def start_inner_server(session: Session) -> list[str]:
    names = session.files(6, 100_000)
    session.server.serve(INNER_PORT, "busybox", "httpd", "-f", "-p", INNER_PORT, "-h", "files")
    return names


def use_tunnel(session: Session, names: list[str]) -> None:
    if session.chance(0.4):
        session.client.run("busybox", "ping", "-c", 3, "-i", 0.1, INNER["server"], may_fail=True)
    for name in session.rng.sample(names, 3):
        session.client.run("curl", "-s", "-H", f"Cookie: {session.word(10, 900)}",
                           f"http://{INNER['server']}:{INNER_PORT}/{name}")


def has_tunnel(host: Host) -> bool:
    return INNER[host.name] in host.run("ip", "address")


def openvpn(session: Session) -> None:
    """Over UDP and TCP, with a plain, signed or encrypted control channel."""
    identity, names = make_identity(session), start_inner_server(session)
    session.server.run("openvpn", "--genkey", "secret", "shared.key")
    for _ in range(4):
        port = session.port("openvpn", 1194)
        family = "6" if session.ipv6 else "4"
        roles = (f"udp{family}",) * 2
        if session.chance(0.35):
            roles = (f"tcp{family}-server", f"tcp{family}-client")
        common = ("openvpn", "--dev", "tun", "--ca", identity.root, "--cert", identity.chain,
                  "--key", identity.key, "--port", port, "--tun-mtu", 1200, "--verb", 1,
                  "--auth", session.rng.choice(["SHA1", "SHA256", "SHA512"]),
                  *session.rng.choice([(), ("--tls-auth", "shared.key"),
                                       ("--tls-crypt", "shared.key")]),
                  *session.maybe(0.4, "--tls-version-max", 1.2))
        server = session.server.serve(port, *common, "--proto", roles[0], "--tls-server", "--dh",
                                      "none", "--ifconfig", INNER["server"], INNER["client"])
        client = session.client.start(*common, "--proto", roles[1], "--tls-client", "--lport",
                                      session.rng.randrange(33000, 60000), "--remote",
                                      session.server.address, "--up-delay", "--ifconfig",
                                      INNER["client"], INNER["server"])
        wait_until(lambda: has_tunnel(session.client), "the tunnel")
        use_tunnel(session, names)
        end(client)
        end(server)


def wireguard(session: Session) -> None:
    """wireguard-go, which needs nothing of the kernel but a tun device."""
    names = start_inner_server(session)
    port = session.port("wireguard", 51820)
    hosts = (session.client, session.server)
    public = {}
    shutil.rmtree("/run/wireguard", ignore_errors=True)
    for host in hosts:
        key = session.write(f"{host.name}.key", host.run("wg", "genkey"))
        public[host] = host.run("wg", "pubkey", text=key.read_text()).strip()
        host.start("wireguard-go", "-f", host.name)
        wait_until(Path(f"/run/wireguard/{host.name}.sock").exists, "wireguard-go")
        host.run("wg", "set", host.name, "private-key", key, "listen-port", port)
        host.run("ip", "address", "add", f"{INNER[host.name]}/24", "dev", host.name)
        host.run("ip", "link", "set", host.name, "up", "mtu", session.rng.choice([1200, 1260]))
    for _ in range(5):
        session.client.run("wg", "set", "client", "listen-port", 0)
        for host, peer in (hosts, hosts[::-1]):
            # Forgetting the peer makes each new flow start with a handshake.
            host.run("wg", "set", host.name, "peer", public[peer], "remove")
            host.run("wg", "set", host.name, "peer", public[peer], "allowed-ips", INNER[peer.name],
                     "endpoint", f"{peer.bracketed}:{port}")
        use_tunnel(session, names)
