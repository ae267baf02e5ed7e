"""What every end-to-end test shares. In CI a skipped test fails."""

import os

import pytest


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
