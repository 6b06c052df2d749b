"""`postrider destination` and `postrider audit`."""

import getpass

import pytest

from tools.harness.waiting import wait_for


def test_pause_holds_messages_until_resume(outbox):
    outbox.drain("--types=T*,U", "--lanes=2")
    assert outbox.run("destination", "pause", "default").stdout == "paused default\n"
    assert "paused already" in outbox.run("destination", "pause", "default").stdout
    [found] = outbox.json("destination", "list")["destinations"]
    assert (found["paused"], found["types"], found["lanes"]) == (True, ["T*", "U"], 2)
    assert "T*, U" in outbox.run("destination", "list").stdout

    ids = outbox.enqueue({})
    assert outbox.drained_ids("--types=T*,U", "--lanes=2") == []
    outbox.run("destination", "resume", "default", "--actor=ada")
    assert outbox.drained_ids("--types=T*,U", "--lanes=2") == ids
    resumed, paused = outbox.json("audit")["audit"]
    assert (resumed["action"], resumed["actor"]) == ("resume", "ada")
    assert paused["subject"] == 'destination="default"'
    assert len(outbox.json("audit", "--limit=1")["audit"]) == 1


def test_the_record_names_the_user(sqlite_outbox, monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)
    sqlite_outbox.drain()
    sqlite_outbox.run("destination", "pause", "default")
    sqlite_outbox.run("destination", "resume", "default", env={"SUDO_USER": "ada"})
    actors = [entry["actor"].split("@")[0] for entry in sqlite_outbox.json("audit")["audit"]]
    assert actors == ["ada", getpass.getuser()]


def test_rewind_sends_again_from_a_time_to_that_destination_alone(outbox):
    outbox.enqueue({})
    ids = outbox.enqueue({"key": "k"}, {"key": "k"})
    outbox.drain()
    outbox.drain("--name=other", "--start=oldest")
    since = outbox.json("messages", "show", ids[0])["found"][0]["enqueued_at"]
    rewind = ("destination", "rewind", "default", "--since", since)
    assert outbox.run(*rewind, "--dry-run").stdout == "2 messages would be sent again\n"
    assert outbox.drained_ids() == []
    assert outbox.run(*rewind).stdout == "2 messages will be sent again\n"
    assert (outbox.drained_ids(), outbox.drained_ids("--name=other")) == (ids, [])


def test_rewind_warns_that_parked_messages_come_first(outbox, webhook):
    webhook.script = lambda request: 422 if request.type == "Bad" else 204
    outbox.enqueue({"key": "k"}, {"key": "k", "type": "Bad"})
    outbox.relay(webhook.url)
    preview = outbox.run("destination", "rewind", "default", "--since=1h", "--dry-run").stdout
    assert preview.startswith("1 message would be sent again\nit has 1 parked message")


def test_rewind_says_when_it_reaches_past_what_is_kept(outbox):
    outbox.enqueue({})
    outbox.drain()
    outbox.run("prune", "--retention=0s")
    assert "have been pruned" in outbox.run("destination", "rewind", "default", "--since=1h").stdout
    assert outbox.drained_ids() == []


def test_remove_refuses_to_lose_messages_or_a_running_relay(outbox, webhook, start):
    relay = start("postrider", "relay", "--db", outbox.url, "--to", webhook.url)
    wait_for(lambda: any(lane["holder"] for lane in outbox.json("status")["lanes"]))
    assert "still serves it" in outbox.run("destination", "remove", "default", status=1).stderr
    relay.stop()
    webhook.script = lambda _: 422
    outbox.enqueue({})
    outbox.relay(webhook.url)
    assert "1 message of" in outbox.run("destination", "remove", "default", status=1).stderr
    outbox.run("destination", "remove", "default", "--force")
    assert outbox.json("destination", "list") == {"destinations": []}
    assert outbox.sql("SELECT count(*) FROM postrider.parked") == [(0,)]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("pause", "give a destination's name"),
        ("pause defualt", 'the nearest is "default"'),
        ("rewind default", "--since TIME"),
        ("rewind default --since=2026-01-31", "must be a time with its offset"),
    ],
)
def test_mistakes_are_named(sqlite_outbox, command, complaint):
    sqlite_outbox.drain()
    assert complaint in sqlite_outbox.run("destination", *command.split(), status=2).stderr
