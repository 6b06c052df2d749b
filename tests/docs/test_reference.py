"""The example that opens a reference page works when it is pasted into a shell."""

import json
import os
import re

import pytest

from tests.docs.pages import snippets
from tools.harness.processes import BUILD_DIR, Process

BROKER_PAGES = ["amqp10", "aws", "kafka", "nats", "rabbitmq", "redis", "webhooks"]


def paste(script, folder):
    environment = {"PATH": f"{BUILD_DIR / 'bin'}:{os.environ['PATH']}"}
    return Process("bash", "-euc", script, cwd=folder, env=environment).check()


@pytest.mark.parametrize(
    ("page", "server"),
    [
        ("postgresql", "postgres"),
        ("mysql", "mysql"),
        ("sqlite", None),
        ("wire", None),
        ("envelopes", None),
    ],
)
def test_the_first_example_prints_its_message(page, server, request, tmp_path):
    script = snippets(f"docs/{page}.md", "sh")[0]
    if server:
        url = request.getfixturevalue(f"{server}_url")
        script = re.sub(r"(?<=POSTRIDER_DB=)\S+", f"'{url}'", script)
    message = json.loads(paste(script, tmp_path).splitlines()[-1])
    assert (message["type"], message["key"]) == ("OrderPlaced", "order-7")


@pytest.mark.parametrize("page", BROKER_PAGES)
def test_a_brokers_examples_have_settings_that_a_relay_accepts(page, tmp_path):
    """They name the usual ports and AWS itself, so they are checked and not run."""
    lines = "".join(snippets(f"docs/{page}.md", "sh")).splitlines()
    script = "\n".join(line for line in lines if line.startswith(("export ", "postrider ")))
    printed = paste(script.replace("postrider relay", "postrider config check"), tmp_path)
    assert printed.count("is valid") == 2
