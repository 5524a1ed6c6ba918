"""Listening, and running an application there."""

import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from ...ledger.errors import InvalidError
from .connections import Connection, allow_many_connections


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InvalidError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until interrupted. There is no access log, which would keep players' names after they are erased."""
    Connection.most = allow_many_connections()
    config = uvicorn.Config(
        app,
        http=Connection,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=True,  # believed only from this machine, or from the addresses in FORWARDED_ALLOW_IPS
        ws="none",
        timeout_graceful_shutdown=10,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
