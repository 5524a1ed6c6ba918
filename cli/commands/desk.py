"""From nothing to a signed-in desk."""

import ipaddress
import os
import secrets
import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path

import click

from ...ledger.advice import Remedy, call
from ...ledger.errors import InvalidError, StorageError
from ...ledger.store import login_name
from ...projections.facade import RatingLedger
from ..options import ledger_path
from ..output import say


@click.command(epilog="\b\nExample:\n  rating-ledger desk club.db\n  rating-ledger desk club.db --network")
@ledger_path
@click.option("--network", is_flag=True, help="Let phones and computers on your network reach it too.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--by", metavar="NAME", help="Your name, for the log. The default is the login name.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def desk(path: Path, network: bool, port: int, by: str | None, no_browser: bool) -> None:
    """Run a club from the browser: start the site, and open it signed in as an officer.

    It makes the ledger if there is none. The tokens are those that serve would use, or else new ones, which
    are kept beside the ledger in LEDGER.tokens.
    """
    from ..web import access, app, running
    from ..web.desk.sign_in import sign_in_link

    try:
        listener = running.listen("0.0.0.0" if network else "127.0.0.1", port)
    except InvalidError:
        cause = f"Port {port} cannot be used. If the desk is open in another window, use that one."
        raise InvalidError(f"{cause} Otherwise choose another port, as with --port 8080.") from None
    with listener:
        port = listener.getsockname()[1]
        if path.exists():
            RatingLedger.open(path).close()
        else:
            zone = _own_zone()
            RatingLedger.create(path, by=by, timezone=zone).close()
            say(f"Made a new ledger, {path.absolute()}, in the time zone {zone}.")
        tokens = access.Tokens(os.environ)
        if access.Role.ADMIN not in tokens.digests:
            kept = _kept_tokens(path.with_name(f"{path.name}.tokens"), access.VARIABLES.values())
            tokens = access.Tokens(kept | {name: token for name, token in os.environ.items() if token.strip()})
        address = _network_address(port) if network else None
        served = app.create(path.absolute(), tokens, loopback_port=None if network else port, address=address)
        key = served.state.sessions.link_key(access.Role.ADMIN)
        link = sign_in_link(f"http://127.0.0.1:{port}", key, name=by or login_name())
        say(f"The desk is open. This link signs you in as an officer, for the next hour:\n\n  {link}\n")
        if network:
            say(f"Others reach the site at {address or 'the address of this computer'}. Use only a network that you")
            say("trust, since nothing that crosses it is encrypted.")
        say("Keep this window open while the site is in use. To stop, press Ctrl+C.")
        if not no_browser:  # in a thread, since opening some browsers lasts until they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        running.run(served, listener)


def _own_zone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except LookupError:  # as when the computer's settings name two zones
        remedy = Remedy("Make the ledger first, with ", call("create", timezone=...), ".")
        raise InvalidError("This computer's time zone is not clear from its settings.", remedy) from None


def _kept_tokens(file: Path, variables: Iterable[str]) -> dict[str, str]:
    """They are kept so that the members' link, and those who are signed in, outlast a restart."""
    try:
        if not file.exists():
            file.touch(mode=0o600, exist_ok=False)
            file.write_text("".join(f"{name}={secrets.token_hex(16)}\n" for name in variables), "ascii")
        lines = [line.partition("=") for line in file.read_text("utf-8-sig", "replace").splitlines()]
    except OSError as error:
        raise StorageError(f"The tokens cannot be kept in {file}: {error.strerror}.") from None
    kept = {name.strip(): token.strip() for name, _, token in lines}
    if missing := [name for name in variables if not kept.get(name)]:
        raise StorageError(f"{file} has no {missing[0]}. Delete the file, and new tokens will be made.")
    return kept


def _network_address(port: int) -> str | None:
    """Home and club routers mostly give out 192.168.x.x, while the lower ranges may be a VPN's or a container's."""
    import ifaddr

    own = [ipaddress.IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    usable = [address for address in own if not (address.is_loopback or address.is_link_local)]
    best = min(usable, key=lambda address: not str(address).startswith("192.168."), default=None)
    return best and f"http://{best}:{port}/"
