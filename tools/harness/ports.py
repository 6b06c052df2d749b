"""Loopback ports."""

import socket
from collections import deque
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"

_MAX_RESERVATIONS = 256
_reservations: deque[socket.socket] = deque()


def free_port() -> int:
    """A port for a server that sets SO_REUSEADDR, as nearly all do.

    A socket stays bound to it without listening, so that the kernel gives the port to nobody else
    before the server starts or while it restarts.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind((LOOPBACK, 0))
    _reservations.append(reservation)
    if len(_reservations) > _MAX_RESERVATIONS:
        _reservations.popleft().close()
    return int(reservation.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def port_of(url: str) -> int:
    port = urlsplit(url).port
    if port is None:
        raise ValueError("the server's URL must name its port")
    return port


def with_port(url: str, port: int) -> str:
    return url.replace(f":{port_of(url)}", f":{port}", 1)
