"""The program's /metrics, and the files that are shipped for it."""

import json
import re
import subprocess
from urllib.request import urlopen

from tools.harness.ports import LOOPBACK, free_port, is_listening
from tools.harness.processes import ROOT, Process
from tools.harness.proxy import Proxy

MONITORING = ROOT / "packaging" / "monitoring"
LABELS = '{destination="default",source="default"}'
DATABASE_UP = 'postrider_database_up{source="default"}'


class Relay:
    def __init__(self, start, database, to):
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}/metrics"
        flags = ("--db", database, "--to", to, "--listen", f"{LOOPBACK}:{port}")
        self.process = start("postrider", "relay", *flags)
        self.process.wait_for(lambda: is_listening(port), "the relay to listen")

    def scrape(self):
        # Shorter than the database's timeout, which a scrape must not wait out.
        with urlopen(self.url, timeout=25) as response:
            assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
            return response.read().decode()

    def wait_for(self, series, value):
        """Returns the scrape that has it."""
        return self.process.wait_for(
            lambda: f"\n{series} {value}\n" in (text := self.scrape()) and text, series
        )


def test_metrics_follow_an_outage_and_pass_promtool(postrider, start, database_url, webhook):
    postrider("migrate", "--db", database_url)
    postrider("enqueue", "--db", database_url, "--type", "Order", "--key", "order-7", "{}")
    webhook.script = lambda _: 503
    relay = Relay(start, database_url, webhook.url)
    text = relay.wait_for(f"postrider_pending_messages{LABELS}", 1)
    assert float(re.search(r"^postrider_oldest_pending_seconds\S+ (.+)", text, re.M)[1]) > 0

    webhook.script = lambda _: 204
    text = relay.wait_for(f"postrider_pending_messages{LABELS}", 0)
    assert f"postrider_commit_to_confirm_seconds_count{LABELS} 1\n" in text
    assert "Order" not in text and "order-7" not in text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)

    manual = (ROOT / "docs" / "telemetry.md").read_text()
    assert [name for name in re.findall(r"# TYPE (\S+)", text) if name not in manual] == []


def test_a_silent_database_has_no_backlog_and_hangs_no_scrape(
    postrider, start, postgres_url, webhook
):
    postrider("migrate", "--db", postgres_url)
    with Proxy(postgres_url) as proxy:
        relay = Relay(start, proxy.url, webhook.url)
        relay.wait_for(f"postrider_pending_messages{LABELS}", 0)

        proxy.silence()
        text = relay.wait_for(DATABASE_UP, 0)
        assert "postrider_pending_messages" not in text
        assert "postrider_oldest_pending_seconds" not in text
        assert "postrider_outcomes_total" in text

        proxy.restore()
        proxy.cut()
        assert "postrider_pending_messages" in relay.wait_for(DATABASE_UP, 1)


def test_the_alert_rules_pass_their_tests():
    Process("promtool", "test", "rules", MONITORING / "alerts_test.yml").check()
    tests = (MONITORING / "alerts_test.yml").read_text()
    alerts = re.findall(r"- alert: (\w+)", (MONITORING / "alerts.yml").read_text())
    assert set(alerts) == set(re.findall(r"- alertname: (\w+)", tests))


def test_the_dashboards_queries_are_promql(tmp_path):
    panels = json.loads((MONITORING / "grafana.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [
        {"record": f"query{number}", "expr": query.replace("$__rate_interval", "1m")}
        for number, query in enumerate(queries)
    ]
    path = tmp_path / "rules.yml"
    path.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(queries)} rules found" in Process("promtool", "check", "rules", path).check()
