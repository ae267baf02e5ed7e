"""The Prometheus endpoint, read by Prometheus itself."""

import json
import re
import subprocess

import pytest

from network import arrives, udp_pair, wait_for
from program import FIXTURES, ROOT, flowbpf

pytestmark = pytest.mark.live
RULES = ROOT / "packaging" / "alerts.yml"
AWKWARD = 'a"b\\c'


def get(host, url, *words):
    return host.run(["curl", "-sf", "--noproxy", "*", *words, url], check=False).stdout


def converse(a, b, port):
    """Two packets of 128 IP bytes each way."""
    near, far = udp_pair(a, b, b.ipv4, port)
    with near, far:
        for _ in range(2):
            assert arrives(near, far, 100) and arrives(far, near, 100)


def test_promtool_accepts_exact_counts_by_class_and_action(hosts, tmp_path):
    a, b = hosts
    flowbpf("train", "--pcap", f"{AWKWARD}={FIXTURES}/lab.pcap", "--at", 2, "-o", tmp_path / "m")
    a.attach("eth0", "--model", tmp_path / "m", "--on", f"{AWKWARD}=dscp:EF", "--timeout", 1,
             "--metrics", 9713)
    converse(a, b, 5000)
    wait_for(a.written)
    page = get(a, "127.0.0.1:9713/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
    labels = r'interface="eth0",class="a\"b\\c"'
    assert {'flowbpf_packets_total{interface="eth0",fate="metered"} 4',
            'flowbpf_packets_total{interface="eth0",fate="missed"} 0',
            f'flowbpf_verdict_bytes_total{{{labels},action="dscp"}} 384',
            f"flowbpf_finished_bytes_total{{{labels}}} 512"} <= set(page.splitlines())
    assert 'model="m",learner="c45"' in page and "10.77" not in page


def test_it_listens_on_loopback_unless_an_address_is_named(hosts):
    a, b = hosts
    a.attach("eth0", "--metrics", ":9713")
    assert get(a, "127.0.0.1:9713/metrics") and not get(b, f"{a.ipv4}:9713/metrics")
    a.detach()
    a.attach("eth0", "--metrics", f"[{a.ipv6}]:9713")
    assert get(b, f"[{a.ipv6}]:9713/metrics")


def test_a_taken_port_or_a_bad_address_attaches_nothing(hosts):
    a, _ = hosts
    with a.socket() as holder:
        holder.bind(("127.0.0.1", 9713))
        holder.listen()
        assert "in use" in a.flowbpf("attach", "eth0", "--metrics", 9713, status=1).stderr
    assert "ADDR:PORT" in a.flowbpf("attach", "eth0", "--metrics", "::1:80", status=2).stderr
    a.assert_clean()


def test_clients_that_stall_hold_up_neither_flows_nor_scrapes(hosts):
    a, b = hosts
    a.attach("eth0", "--metrics", 9713, "--timeout", 0.2)
    clients = [a.socket() for _ in range(8)]
    for client in clients:
        client.connect(("127.0.0.1", 9713))
        client.send(b"GET /metrics HT")
    converse(a, b, 5000)
    assert wait_for(a.written) and get(a, "127.0.0.1:9713/metrics")
    assert not get(a, "127.0.0.1:9713/other") and not get(a, "127.0.0.1:9713/metrics", "-d", "x")
    a.detach()
    for client in clients:
        client.close()


def expressions():
    board = json.loads((ROOT / "packaging" / "dashboard.json").read_text())
    for panel in board["panels"]:
        for target in panel["targets"]:
            yield re.sub(r"\$\w+", lambda name: "1m" if "rate" in name[0] else ".*", target["expr"])


def test_prometheus_fills_every_panel_and_raises_the_loss_alert(hosts, tmp_path):
    a, b = hosts
    (tmp_path / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "flowbpf",
                            "static_configs": [{"targets": ["127.0.0.1:9713"]}]}]}))
    a.attach("eth0", "--metrics", 9713, "--max-flows", 16, "--timeout", 2)
    a.start("prometheus", f"--config.file={tmp_path}/prometheus.yml", "--log.level=error",
            f"--storage.tsdb.path={tmp_path}/data", "--web.listen-address=127.0.0.1:9090")

    def query(expression):
        answer = get(a, "127.0.0.1:9090/api/v1/query", "--data-urlencode", f"query={expression}")
        return answer and json.loads(answer)["data"]["result"]

    wait_for(lambda: query("flowbpf_info"))
    assert not query("ALERTS")
    for port in range(5000, 5100):
        converse(a, b, port)
    wait_for(lambda: query('ALERTS{alertname="FlowbpfPacketsMissed",alertstate="firing"}'))
    for expression in expressions():
        wait_for(lambda: query(expression))
    for name in re.findall(r"flowbpf_\w+", RULES.read_text()):
        assert query(name), name
