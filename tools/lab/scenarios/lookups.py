"""DNS and NTP."""

from pathlib import Path

from session import DOMAIN, Session


def zone(session: Session, names: list[str]) -> list[str]:
    """dnsmasq settings that give each name addresses, and some an alias or a text."""
    lines = []
    for name in names:
        target = name
        if session.chance(0.5):
            target = f"{session.word(4, 40)}.{session.word()}.{DOMAIN}"
            lines.append(f"cname={name},{target}")
        for number in range(session.size(1, 9)):
            six = f",2001:db8:1::{number}" if session.chance(0.5) else ""
            lines.append(f"host-record={target},198.51.100.{number}{six}")
        lines += [f"txt-record={target},{session.word(20, 200)}"
                  for _ in range(session.rng.randint(0, 3))]
    return lines


def dns(session: Session) -> None:
    """dig, kdig, BusyBox and the C library ask dnsmasq, over UDP and TCP."""
    rng, address = session.rng, session.server.address
    port = session.port("dns", 53)
    names = [f"{session.word()}.{session.host_name()}" for _ in range(20)]
    settings = session.write("dnsmasq.conf", "\n".join(zone(session, names)))
    session.server.serve(port, "dnsmasq", "-d", "-C", settings, "-p", port, "--no-resolv",
                         "--no-hosts", "--local=/#/")
    Path("/etc/resolv.conf").unlink(missing_ok=True)
    Path("/etc/resolv.conf").write_text(f"nameserver {address}\n")
    for name in names + [session.host_name() for _ in range(3)]:
        query = (f"@{address}", "-p", port, name, rng.choice(["A", "A", "AAAA", "TXT", "MX"]),
                 *session.maybe(0.15, "+tcp"))
        clients = [("dig", *query, rng.choice(["+noedns", "+nocookie", "+dnssec"])),
                   ("kdig", *query),
                   ("busybox", "nslookup", name, f"{session.server.bracketed}:{port}"),
                   # The C library knows no port but 53.
                   ("getent", "ahosts", name) if port == 53 else ("kdig", *query)]
        session.client.run(*rng.choice(clients), may_fail=True)


def ntp(session: Session) -> None:
    """chrony, ntpdig and BusyBox ask chrony. None of them may set the clock."""
    address = session.server.address
    port = session.port("ntp", 123)
    chronyd = ("chronyd", "-x", "-u", "root")
    common = ("cmdport 0", "bindcmdaddress /")
    session.server.serve(port, *chronyd, "-d", *common, f"port {port}", "allow", "local stratum 2",
                         f"pidfile {session.folder}/server.pid")
    for _ in range(8):
        ask = (*chronyd, "-Q", "-t", 1, *common, f"pidfile {session.folder}/client.pid",
               *session.maybe(0.5, f"acquisitionport {session.rng.randrange(33000, 60000)}"),
               f"server {address} port {port} minpoll -3 maxpoll -3 "
               f"maxsamples {session.rng.randint(1, 6)}")
        port_123_only = [("ntpdig", address),
                         ("timeout", 0.5, "busybox", "ntpd", "-nw", "-p", address)]
        other = session.rng.choice([ask, *port_123_only])
        session.client.run(*(other if port == 123 else ask), may_fail=True)
