"""`postrider status`."""

import json


def test_counts_do_not_overlap(outbox, webhook):
    webhook.script = lambda request: {"Bad": 422, "Flaky": 500}.get(request.type, 204)
    outbox.enqueue(
        *({"type": "Bad", "key": "k"}, {"key": "k"}, {"key": "k"}, {}),
        *[{"type": "Flaky"}] * 3,
        *[{"not_before": "2999-01-01T00:00:00Z"}] * 4,
    )
    outbox.relay(webhook.url, "--min-backoff=1h", "--max-backoff=1h")
    outbox.enqueue(*[{}] * 5)

    [status] = outbox.json("status")["destinations"]
    assert status.pop("oldest_pending_seconds") > 0
    assert "HTTP" in status.pop("last_error")
    assert status == {
        "name": "default",
        "source": "default",
        "dead": 1,
        "blocked": 2,
        "retrying": 3,
        "delayed": 4,
        "pending": 5,
        "paused": False,
    }
    headings, cells = (line.split() for line in outbox.run("status").stdout.splitlines())
    row = dict(zip(headings, cells, strict=False))
    assert [row[name] for name in ("DEAD", "BLOCKED", "RETRYING", "DELAYED", "PENDING")] == [
        *"12345"
    ]
    assert "has 1 dead letter" in outbox.run("status", "--check", status=1).stderr


def test_check_needs_a_destination_and_a_short_wait(outbox):
    assert outbox.json("status") == {"destinations": []}
    assert "no destination is on record" in outbox.run("status").stdout
    assert "no destination is on record" in outbox.run("status", "--check", status=1).stderr

    outbox.drain()
    [idle] = outbox.json("status", "--check", "--max-age=0s")["destinations"]
    assert (idle["oldest_pending_seconds"], idle["last_error"]) == (None, None)
    outbox.enqueue({})
    outbox.run("status", "--check")
    assert "waited for over 0s" in outbox.run("status", "--check", "--max-age=0s", status=1).stderr


def test_check_misses_no_destination_of_the_file(postrider, config, sqlite_outbox):
    sqlite_outbox.drain()
    flag = config(f'sources.shop.url = "{sqlite_outbox.url}"\ndestinations.new.url = "stdout:"')
    error = postrider("status", flag, "--check", status=1).stderr
    assert 'destination "new" of source "shop" is not on record' in error


def test_a_failing_source_does_not_hide_the_others(postrider, config, sqlite_outbox):
    sqlite_outbox.drain()
    flag = config(f'sources.absent.url = "sqlite:a.db"\nsources.shop.url = "{sqlite_outbox.url}"')
    result = postrider("status", flag, "--json", status=1)
    assert [entry["source"] for entry in json.loads(result.stdout)["destinations"]] == ["shop"]
    assert 'source "absent": ' in result.stderr
    assert "shop" in postrider("status", flag, "--source=shop").stdout
    assert 'the nearest is "shop"' in postrider("status", flag, "--source=shp", status=2).stderr
