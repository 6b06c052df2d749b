"""The shop left running, with traffic, the dashboard, and a dead letter to mend."""

import json
import random
import re
import time
import uuid

from tools.demo.shop import Api
from tools.demo.stage import Stage
from tools.harness.janitor import janitor
from tools.harness.ports import LOOPBACK
from tools.harness.processes import Process, program
from tools.harness.webhook import Request, Webhook


def _partner_answer(request: Request) -> int:
    try:
        return 422 if isinstance(json.loads(request.body)["total"], str) else 204
    except (ValueError, LookupError, TypeError):
        return 400


def _start_relay(stage: Stage, partner: Webhook) -> Process:
    config = janitor.folder("demo") / "postrider.toml"
    config.write_text(f"""
        sources.shop = {{ url = "{stage.shop_database}", retention = "1h" }}
        destinations.notifications = {{ url = "{stage.destination_url}", types = ["OrderPlaced"] }}
        destinations.partner = {{ url = "{partner.url}", lanes = 2 }}
        dashboard.listen = "{LOOPBACK}:0"
    """)
    return stage.stack.enter_context(Process(program("postrider"), "relay", "--config", config))


def _enqueue_broken_order(database: str) -> None:
    """Its total is text. A later message of the order has to wait behind it."""
    order = str(uuid.uuid4())
    for total in ("12,50 EUR", 15.0):
        message = ("--type", "OrderAmended", "--key", order, json.dumps({"total": total}))
        Process(program("postrider"), "enqueue", "--db", database, *message).check()


def serve(stage: Stage) -> None:
    """Returns only by an exception, such as that of Ctrl-C."""
    api = stage.stack.enter_context(Api(stage.shop_database))
    relay = _start_relay(stage, stage.stack.enter_context(Webhook(_partner_answer)))
    link = relay.wait_for(lambda: re.search(r"http\S+(?=\n)", relay.output()), "the dashboard")[0]
    _enqueue_broken_order(stage.shop_database)
    print(f"\nThe dashboard: {link}\n")
    print("A partner has refused a message whose total is text, and a later one waits for it.")
    print("Under Dead letters, edit the total to 12.50 and replay it. Ctrl-C ends the demo.")
    print(flush=True)
    dice = random.Random(1)
    while relay.running():
        for _ in range(dice.randint(1, 12)):
            api.place(f"{dice.randint(5, 400)}.{dice.randint(0, 99):02}")
        time.sleep(dice.uniform(0.1, 0.6))
    raise RuntimeError(f"the relay ended:\n{relay.last_words()}")
