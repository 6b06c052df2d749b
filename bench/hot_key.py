"""A backlog that is all of one key, beside one of many keys and beside Debezium."""

from bench import sinks
from bench.contenders import on_log
from bench.race import drain, race, rates_of
from bench.report import print_rates
from bench.rivals import DebeziumEngine
from bench.stage import Stage


def into_kafka(stage: Stage) -> None:
    messages = stage.scaled(300_000)
    contenders = {
        "many keys": on_log(stage, messages),
        "one hot key": on_log(stage, messages, keys=1),
        "Debezium, one hot key": DebeziumEngine(stage).with_backlog(messages, keys=1),
    }
    drain(stage, contenders["Debezium, one hot key"], sinks.kafka)  # This warms both JVMs.
    print_rates("messages/s into Kafka", rates_of(race(stage, sinks.kafka, contenders)))
