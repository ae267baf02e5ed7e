"""Protocols that the built-in models do not name. They teach a model what `unknown` looks like."""

from session import Session


def redis(session: Session) -> None:
    port = session.port("redis", 6379)
    session.server.serve(port, "redis-server", "--port", port, "--protected-mode", "no",
                         "--save", "")
    for _ in range(3):
        keys = [session.word() for _ in range(session.size(1, 12))]
        script = "".join(f"set {key} {session.word(5, 2000)}\nget {key}\n" for key in keys)
        session.client.run("redis-cli", "-h", session.server.address, "-p", port, text=script)


def mqtt(session: Session) -> None:
    port = session.port("mqtt", 1883)
    settings = session.write("mosquitto.conf",
                             f"listener {port}\nallow_anonymous true\nuser root\n")
    session.server.serve(port, "mosquitto", "-c", settings)
    for quality in range(3):
        session.client.run("mosquitto_pub", "-h", session.server.address, "-p", port, "-q", quality,
                           "-i", session.word(5, 23), "-t", session.word(5, 60),
                           "-m", session.word(2, 900), "--repeat", session.size(1, 10))


def rsync(session: Session) -> None:
    port = session.port("rsync", 873)
    settings = session.write("rsyncd.conf", f"reverse lookup = no\n[files]\n"
                                            f"path = {session.folder}/files\n")
    names = session.files(2)
    session.server.serve(port, "rsync", "--daemon", "--no-detach", "--config", settings, "--port",
                         port)
    for name in names:
        session.client.run("rsync", f"rsync://{session.server.bracketed}:{port}/files/{name}",
                           "copy")


def snmp(session: Session) -> None:
    port = session.port("snmp", 161)
    community = session.word()
    agent = f"udp{'6' if session.ipv6 else ''}:{session.server.bracketed}:{port}"
    private = ("env", "MIBS=", f"SNMP_PERSISTENT_DIR={session.folder}/snmp")
    settings = session.write("snmpd.conf", f"rocommunity {community}\nrocommunity6 {community}\n")
    session.server.serve(port, *private, "snmpd", "-f", "-C", "-c", settings, agent)
    for program in ("snmpgetnext", "snmpwalk", "snmpbulkwalk"):
        session.client.run(*private, program, "-v2c", "-c", community, agent, ".1.3.6.1.2.1.1")


def others(session: Session) -> None:
    """Redis, MQTT, rsync and SNMP."""
    for scenario in (redis, mqtt, rsync, snmp):
        scenario(session)
