"""Each of the operators' commands works with no more than its role's grants."""

import uuid

import pytest


@pytest.fixture
def url_of(postgres_outbox):
    def grant(kind):
        role = f"{kind}_{uuid.uuid4().hex}"
        postgres_outbox.sql(f"CREATE ROLE {role} LOGIN")
        postgres_outbox.run("migrate", "--grant", f"{kind}={role}")
        return f"{postgres_outbox.url}?user={role}"

    return grant


def test_a_reader_looks_an_operator_changes_and_a_relay_prunes(
    postrider, postgres_outbox, url_of, webhook
):
    reader, operator, relay = url_of("reader"), url_of("operator"), url_of("relay")
    webhook.script = lambda request: 422 if request.type == "Bad" else 500
    later = {"not_before": "2999-01-01T00:00:00Z"}
    dead, other, retrying, delayed = postgres_outbox.enqueue(*[{"type": "Bad"}] * 2, {}, later)
    postgres_outbox.park_for_consumer("foreign")
    postrider("relay", "--db", relay, "--to", webhook.url, "--until-idle", "--retention=1d")

    for command in (
        *("status", "audit", "destination list", "dead list --group", f"dead show {dead}"),
        *("messages list --state=dead", f"messages show {dead}", "messages tail --count=1"),
        "messages erase foreign --dry-run",
    ):
        postrider(*command.split(), "--db", reader)
    assert "--grant" in postrider("dead", "replay", "--all", "--db", reader, status=1).stderr

    postrider("prune", "--retention=0s", "--audit-retention=0s", "--db", relay)
    for command in (
        *(f"dead edit {dead} foreign --set-type=New", f"dead replay {dead} foreign"),
        *(f"dead discard {other}", f"messages retry {retrying}", f"messages cancel {delayed}"),
        *("messages erase foreign", "destination pause default"),
        *("destination rewind default --since=1h", "destination remove default --force"),
    ):
        postrider(*command.split(), "--db", operator)
    assert postgres_outbox.json("audit")["audit"][0]["database_user"].startswith("operator_")
