"""What every end-to-end test shares. In CI a skipped test fails."""

import contextlib
import os

import pytest

from network import Host, connect


def pytest_configure(config):
    config.addinivalue_line("markers", "live: needs root, for BPF and network namespaces")


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") and os.geteuid() != 0:
        pytest.skip("needs root")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"


@pytest.fixture
def hosts(tmp_path):
    """Two hosts, each with an eth0 that leads to the other."""
    with contextlib.closing(Host(tmp_path, 1)) as a, contextlib.closing(Host(tmp_path, 2)) as b:
        connect(a, b)
        yield a, b
