"""A throw-away RabbitMQ node, from Debian's packages or POSTRIDER_RABBITMQ_BIN."""

import os
from pathlib import Path

from tools.harness.certificates import Certificates
from tools.harness.ports import LOOPBACK, free_port, is_listening
from tools.harness.processes import Process
from tools.harness.server import Server

MAX_MESSAGE_BYTES = 12 * 1024 * 1024

# Debian's /usr/sbin wrappers insist on the system-wide node; these scripts do not.
_PROGRAMS = Path(os.environ.get("POSTRIDER_RABBITMQ_BIN", "/usr/lib/rabbitmq/bin"))
_ERLANG_FLAGS = (
    "+sbwt none +sbwtdcpu none +sbwtdio none"  # Idle schedulers sleep instead of spinning.
    " -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
)


class RabbitMQ(Server):
    """`url` logs in as guest. With `tls`, so does `tls_url`, for clients that trust `authority`."""

    def __init__(self, *, tls: bool = False) -> None:
        super().__init__("rabbitmq")
        self.url = f"amqp://guest:guest@{LOOPBACK}:{self.port}"
        self._epmd: Process | None = None
        settings: dict[str, object] = {
            "listeners.tcp.1": f"{LOOPBACK}:{self.port}",
            "max_message_size": MAX_MESSAGE_BYTES,
            "log.console": "true",
            "log.file": "false",
        }
        if tls:
            certificates = Certificates(self.folder)
            tls_port = free_port()
            self.tls_url = f"amqps://guest:guest@localhost:{tls_port}"
            self.authority = certificates.authority
            settings |= {
                "listeners.ssl.1": f"{LOOPBACK}:{tls_port}",
                "ssl_options.cacertfile": certificates.authority,
                "ssl_options.certfile": certificates.certificate,
                "ssl_options.keyfile": certificates.key,
            }
        lines = (f"{key} = {value}\n" for key, value in settings.items())
        (self.folder / "rabbitmq.conf").write_text("".join(lines))
        (self.folder / "plugins").write_text("[].\n")
        self._epmd_port = free_port()
        self._environment = {
            "HOME": str(self.folder),
            "PATH": f"{_PROGRAMS}:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "ERL_AFLAGS": _ERLANG_FLAGS,
            "ERL_EPMD_ADDRESS": LOOPBACK,
            "ERL_EPMD_PORT": str(self._epmd_port),
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "absent"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.folder / "absent.config"),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder / "log"),
            # The script then becomes the node, so that signals reach it.
            "RABBITMQ_ALLOW_INPUT": "true",
            # The default flags pin schedulers to cores and size tables for a million processes.
            "RABBITMQ_SERVER_ERL_ARGS": "-noinput",
        }

    def _run(self, *command: str | Path) -> Process:
        return Process(*command, env=self._environment, cwd=self.folder)

    def _launch(self) -> Process:
        if not self._epmd:
            self._epmd = self._run("epmd")
            self._epmd.wait_for(lambda: is_listening(self._epmd_port), "epmd to start")
        return self._run(_PROGRAMS / "rabbitmq-server")

    def _ready(self) -> bool:
        return "Server startup complete" in self.process.output()

    def control(self, *arguments: str) -> str:
        """Runs rabbitmqctl against this node, and returns what it prints."""
        return self._run(_PROGRAMS / "rabbitmqctl", "--quiet", *arguments).check()

    def set_memory_alarm(self, raised: bool) -> None:
        """While the alarm is raised, the broker blocks every connection that publishes."""
        self.control("set_vm_memory_high_watermark", "0" if raised else "0.4")

    def close(self) -> None:
        super().close()
        if self._epmd:
            self._epmd.close()
