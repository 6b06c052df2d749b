"""A throw-away PgBouncer in transaction mode."""

import os
import shutil
from urllib.parse import urlsplit

from tools.harness.ports import LOOPBACK, is_listening, port_of, with_port
from tools.harness.processes import Process
from tools.harness.server import Server, unprivileged_user


class PgBouncer(Server):
    """Pools every database of the server at `server_url`. `url` is that URL through the pool."""

    def __init__(self, server_url: str, pool_size: int = 4) -> None:
        super().__init__("pgbouncer", unprivileged_user())
        self.url = with_port(server_url, self.port)
        server = urlsplit(server_url)
        (self.folder / "users").write_text(f'"{server.username}" "{server.password or ""}"\n')
        # Round robin gives consecutive transactions different sessions, as a busy pool does.
        (self.folder / "pgbouncer.ini").write_text(f"""\
[databases]
* = host={server.hostname} port={port_of(server_url)}
[pgbouncer]
listen_addr = {LOOPBACK}
listen_port = {self.port}
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = transaction
default_pool_size = {pool_size}
server_round_robin = 1
server_login_retry = 1
""")

    def _launch(self) -> Process:
        found = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if not found:
            raise FileNotFoundError("install the package pgbouncer")
        return Process(found, "pgbouncer.ini", user=self.user, cwd=self.folder)

    def _ready(self) -> bool:
        return is_listening(self.port)
