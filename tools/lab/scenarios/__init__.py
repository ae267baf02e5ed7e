"""What the lab can record. A scenario starts its servers, claims their ports and runs clients."""

from session import Scenario

from . import apps, browsers, calls, files, lookups, mail, others, shells, tunnels, web

SCENARIOS: dict[str, Scenario] = {
    "dns": lookups.dns,
    "ntp": lookups.ntp,
    "http": web.http,
    "tls": web.tls,
    "quic": web.quic,
    "http-api": apps.http_api,
    "tls-api": apps.tls_api,
    "chromium": browsers.chromium,
    "firefox": browsers.firefox,
    "ssh": shells.ssh,
    "telnet": shells.telnet,
    "smtp": mail.smtp,
    "mailbox": mail.mailbox,
    "ftp": files.ftp,
    "bittorrent": files.bittorrent,
    "stun": calls.stun,
    "dtls": calls.dtls,
    "rtp": calls.rtp,
    "webrtc": browsers.webrtc,
    "openvpn": tunnels.openvpn,
    "wireguard": tunnels.wireguard,
    "others": others.others,
}
