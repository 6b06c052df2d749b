"""Where the story is played: two databases and a destination that can be stopped."""

import contextlib
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor

from tools.demo.shop import start_consumer
from tools.harness.janitor import janitor
from tools.harness.ports import LOOPBACK, free_port
from tools.harness.postgres import Postgres, create_database
from tools.harness.processes import Process
from tools.harness.rabbitmq import RabbitMQ


class Stage(ABC):
    """All that it starts ends when `stack` closes."""

    database_name: str
    destination_name: str

    def __init__(self, stack: contextlib.ExitStack, shop: str, inbox: str, destination: str):
        self.stack = stack
        self.shop_database = shop
        self.consumer_database = inbox
        self.destination_url = destination
        self.consumer = self._start_consumer()

    def _start_consumer(self) -> Process:
        return self.stack.enter_context(
            start_consumer(self.consumer_database, self.destination_url)
        )

    @abstractmethod
    def stop_destination(self) -> None: ...

    @abstractmethod
    def start_destination(self) -> None: ...


class Embedded(Stage):
    database_name = "SQLite"
    destination_name = "the consumer's webhook"

    def __init__(self, stack: contextlib.ExitStack) -> None:
        folder = janitor.folder("demo")
        shop, inbox = f"sqlite:{folder}/orders.db", f"sqlite:{folder}/notifications.db"
        super().__init__(stack, shop, inbox, f"http://{LOOPBACK}:{free_port()}/messages")

    def stop_destination(self) -> None:
        self.consumer.stop()

    def start_destination(self) -> None:
        self.consumer = self._start_consumer()


class Services(Stage):
    database_name = "PostgreSQL"
    destination_name = "RabbitMQ"

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._broker = RabbitMQ()
        with ThreadPoolExecutor(1) as meanwhile:
            started = meanwhile.submit(stack.enter_context, self._broker)
            server = stack.enter_context(Postgres()).url
            shop, inbox = create_database(server), create_database(server)
            started.result()
        super().__init__(stack, shop, inbox, self._broker.url)

    def stop_destination(self) -> None:
        self._broker.stop()

    def start_destination(self) -> None:
        self._broker.start()
