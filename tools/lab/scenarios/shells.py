"""SSH and Telnet."""

from collections.abc import Iterator

from session import Session

COMMANDS = ["ls -l /usr", "uptime", "df -h /run", "ls /usr/bin | head -200", "id", "date", "ps x"]
KEY_EXCHANGES = ["sntrup761x25519-sha512@openssh.com", "curve25519-sha256", "ecdh-sha2-nistp256",
                 "diffie-hellman-group14-sha256", "diffie-hellman-group-exchange-sha256"]
CIPHERS = ["chacha20-poly1305@openssh.com", "aes128-ctr", "aes256-ctr", "aes256-gcm@openssh.com",
           "aes128-gcm@openssh.com"]


def typing(session: Session) -> Iterator[tuple[float, str]]:
    """A few commands, a key at a time."""
    yield 1.0, "\n"
    for command in session.rng.sample(COMMANDS, 1 if session.small else 2) + ["exit"]:
        for key in command + "\n":
            yield session.rng.uniform(0.02, 0.12), key


def some(session: Session, choices: list[str], needed: str) -> str:
    """An algorithm list. Its length sets the size of the first packets, and differs by release."""
    picked = session.rng.sample(choices, session.rng.randint(1, len(choices)))
    return ",".join(dict.fromkeys([*picked, needed]))


def start_ssh_server(session: Session, port: int) -> None:
    """OpenSSH or Dropbear, which lets the lab's own root log in with the key `user`."""
    for name in ("host", "user"):
        session.server.run("ssh-keygen", "-q", "-N", "", "-C", "lab", "-f", name, "-t",
                           session.rng.choice(["ed25519", "ecdsa"]))
    session.write(".ssh/authorized_keys", (session.folder / "user.pub").read_text())
    with open("/etc/passwd", "w") as users:
        users.write(f"root:x:0:0::{session.folder}:/bin/sh\nsshd:x:1:1::/run:/bin/false\n"
                    "nobody:x:65534:65534::/run:/bin/false\n")
    if session.chance(0.3):
        session.server.run("dropbearconvert", "openssh", "dropbear", "host", "host.dropbear")
        session.server.serve(port, "dropbear", "-FE", "-p", port, "-r",
                             session.folder / "host.dropbear", "-P", session.folder / "pid")
        return
    settings = session.write("sshd.conf", f"""
        HostKey {session.folder}/host
        PidFile none
        StrictModes no
        UsePAM no
        Subsystem sftp internal-sftp
        DebianBanner {session.rng.choice(["yes", "no"])}
        VersionAddendum {session.rng.choice(["none", session.word()])}
        KexAlgorithms {some(session, KEY_EXCHANGES, "curve25519-sha256")}
        Ciphers {some(session, CIPHERS, "aes128-ctr")}\n""")
    session.server.run("mkdir", "-p", "/run/sshd")
    session.server.serve(port, "/usr/sbin/sshd", "-De", "-p", port, "-f", settings)


def openssh_options(session: Session, port: int) -> tuple[object, ...]:
    return ("-F", "none", "-i", "user", f"-oPort={port}", "-oStrictHostKeyChecking=no",
            "-oUserKnownHostsFile=/dev/null", "-oBatchMode=yes",
            *session.maybe(0.5, "-oKexAlgorithms="
                           + some(session, KEY_EXCHANGES, "curve25519-sha256")),
            *session.maybe(0.4, "-oCiphers=" + some(session, CIPHERS, "aes128-ctr")),
            *session.maybe(0.3, "-oMACs=hmac-sha2-256,hmac-sha1"),
            *session.maybe(0.3, "-oHostKeyAlgorithms=ssh-ed25519,ecdsa-sha2-nistp256"))


def ssh(session: Session) -> None:
    """A shell, commands and copies from OpenSSH, PuTTY and Dropbear."""
    client, address = session.client, session.server.address
    port = session.port("ssh", 22)
    start_ssh_server(session, port)
    client.converse(("ssh", "-tt", *openssh_options(session, port), address), typing(session))
    for name in session.files(3, 1_000_000):
        ends = [f"{session.server.bracketed}:files/{name}", f"files/{name}"]
        source, target = session.rng.sample(ends, 2)
        client.run("scp", "-O", *openssh_options(session, port), source, target + ".copy")
    for command in session.rng.sample(COMMANDS, 3):
        client.run("ssh", *openssh_options(session, port), address, command)
    client.run("puttygen", "user", "-o", "user.putty")
    fingerprint = client.run("ssh-keygen", "-lf", "host.pub").split()[1]
    client.run("plink", "-batch", "-hostkey", fingerprint, "-i", "user.putty", "-P", port,
               f"root@{address}", session.rng.choice(COMMANDS))
    client.run("dropbearconvert", "openssh", "dropbear", "user", "user.dropbear")
    client.run("dbclient", "-yy", "-i", "user.dropbear", "-p", port, address,
               session.rng.choice(COMMANDS))


def telnet(session: Session) -> None:
    """GNU and BusyBox clients type into a shell behind GNU telnetd."""
    port = session.port("telnet", 23)
    session.server.serve(port, "socat", f"TCP6-LISTEN:{port},fork,ipv6only=0",
                         "EXEC:telnetd -h -E /bin/sh,nofork")
    for program in (["inetutils-telnet"], ["busybox", "telnet"]) * 2:
        session.client.converse((*program, session.server.address, port), typing(session))
