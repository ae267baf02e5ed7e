"""SMTP, IMAP and POP3, in the clear and with STARTTLS."""

from certificates import make_identity
from session import Session

from .web import add_hosts


def smtp(session: Session) -> None:
    """swaks and curl hand mail to aiosmtpd."""
    port = session.port("smtp", 25)
    identity = make_identity(session)
    session.server.serve(port, "python3", "-m", "aiosmtpd", "-n", "-l",
                         f"{session.server.address}:{port}", "--tlscert", identity.chain,
                         "--tlskey", identity.key, "--no-requiretls", "-c",
                         "aiosmtpd.handlers.Sink")
    for host in add_hosts(session, 8):
        sender, recipient = (f"{session.word()}@{session.host_name()}" for _ in range(2))
        session.write("letter", f"Subject: {session.word()}\n\n{session.prose(100, 100_000)}")
        swaks = ("swaks", "--server", host, "--port", port, "--from", sender, "--to", recipient,
                 "--helo", session.host_name(), "--data", "@letter", "--suppress-data")
        curl = ("curl", "-ks", "--crlf", f"smtp://{host}:{port}/{session.host_name()}",
                "--mail-from", sender, "--mail-rcpt", recipient, "-T", "letter",
                *session.maybe(0.6, "--ssl-reqd"))
        session.client.run(*(swaks if not session.ipv6 and session.chance(0.4) else curl))


def mailbox(session: Session) -> None:
    """curl reads mail from Dovecot."""
    ports = {"imap": session.port("imap", 143), "pop3": session.port("pop3", 110)}
    identity = make_identity(session)
    for number in range(4):
        session.write(f"mail/new/{number}", f"Subject: {session.word()}\n\n"
                      + session.prose(100, 100_000))
    session.server.run("chown", "-R", "nobody", "mail")
    listeners = "\n".join(f"""service {name}-login {{
          inet_listener {name} {{
            port = {port}
          }}
          inet_listener {name}s {{
            port = 0
          }}
        }}""" for name, port in ports.items())
    settings = session.write("dovecot.conf", f"""
        protocols = imap pop3
        listen = {session.server.address}
        base_dir = {session.folder}/dovecot
        state_dir = {session.folder}/dovecot
        log_path = /dev/stderr
        login_greeting = {session.word(5, 60)} ready.
        default_internal_user = nobody
        default_internal_group = nogroup
        default_login_user = nobody
        disable_plaintext_auth = no
        ssl_cert = <{identity.chain}
        ssl_key = <{identity.key}
        mail_location = maildir:{session.folder}/mail
        passdb {{
          driver = static
          args = password=lab
        }}
        userdb {{
          driver = static
          args = uid=nobody gid=nogroup
        }}
        {listeners}\n""")
    session.server.serve(ports["pop3"], "dovecot", "-F", "-c", settings)
    for host in add_hosts(session, 10):
        number = session.rng.randint(1, 4)
        name, path = session.rng.choice([("imap", f"INBOX;UID={number}"), ("imap", ""),
                                         ("pop3", str(number)), ("pop3", "")])
        session.client.run("curl", "-ks", "-u", f"{session.word(3, 25)}:lab",
                           *session.maybe(0.5, "--ssl-reqd"),
                           f"{name}://{host}:{ports[name]}/{path}")
