import http.client
import json
import os
import re
import shutil
from contextlib import closing

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from tests.cli.dashboard.page import Page
from tools.harness.ports import LOOPBACK


class Dashboard:
    """A running dashboard that has printed its link, unless its token is given."""

    def __init__(self, process, token=None):
        self.process = process
        self.port = int(process.wait_for_log(r'dashboard listening address="[^"]*:(\d+)"')[1])
        self.url = f"http://{LOOPBACK}:{self.port}/"
        if token is None:
            token = process.wait_for(
                lambda: re.search(r"#token=(\w+)\n", process.output()), "link"
            )[1]
        self.token = token

    def send(self, method, path, body=None, **headers):
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def json(self, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status == 200, response.text
        return json.loads(response.text)


@pytest.fixture
def serve(start):
    """Starts `postrider dashboard`, or with `command="relay"` a relay that serves it."""

    def run(*flags, command="dashboard", token=None):
        listen = "--listen" if command == "dashboard" else "--dashboard"
        env = {"POSTRIDER_DASHBOARD_TOKEN": token} if token else {}
        return Dashboard(
            start("postrider", command, f"{listen}={LOOPBACK}:0", *flags, env=env), token
        )

    return run


@pytest.fixture
def page(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"),
        *("disable-background-networking", "disable-component-update", "disable-dev-shm-usage"),
        f"host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}",
        *("window-size=1280,900", f"user-data-dir={tmp_path / 'chromium'}"),
    ):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It does not start as root otherwise.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield Page(driver)
        problems = [entry for entry in driver.get_log("browser") if entry["source"] != "network"]
    assert problems == []
