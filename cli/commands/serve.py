"""The HTTP API and the pages."""

import ipaddress
import os
from pathlib import Path

import click

from ...projections.facade import RatingLedger
from ..options import ledger_path
from ..output import say


@click.command(epilog="\b\nExample:\n  rating-ledger serve club.db\n  rating-ledger serve game.db --port 8080")
@ledger_path
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
def serve(path: Path, host: str, port: int) -> None:
    """Serve pages for players and an HTTP API for programs.

    It is read-only unless RATING_LEDGER_WRITE_TOKEN (matches) or RATING_LEDGER_ADMIN_TOKEN (matches,
    corrections and settings) is set.
    """
    from ..web import access, app, running

    tokens = access.Tokens(os.environ)
    RatingLedger.open(path).close()
    with running.listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        loopback = ipaddress.ip_address(address).is_loopback
        say(f"Serving {path} at http://{f'[{address}]' if ':' in address else address}:{port}/")
        if tokens.read_only:
            say(f"It is read-only. To write, set {' or '.join(access.VARIABLES.values())}.", err=True)
        elif not loopback:
            say("Tokens cross the network unencrypted unless a TLS proxy stands in front.", err=True)
        running.run(app.create(path.absolute(), tokens, loopback_port=port if loopback else None), listener)
