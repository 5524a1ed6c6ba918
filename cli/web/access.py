"""Who is asking, and whether they may."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from ...ledger.errors import InvalidError, LedgerError
from .errors import ForbiddenError, ReadOnlyError, TooManyError, UnauthorizedError


class Role(IntEnum):
    """Each may do all that those before it may."""

    WRONG_TOKEN = -1
    ANYONE = 0
    WRITER = 1
    ADMIN = 2


VARIABLES = {Role.ADMIN: "RATING_LEDGER_ADMIN_TOKEN", Role.WRITER: "RATING_LEDGER_WRITE_TOKEN"}
# A token says what its holder may do, not who they are, and the server's login name would name a bystander.
ACTORS = {Role.ADMIN: "admin token", Role.WRITER: "write token"}
SHORTEST_TOKEN = 12
LONG_TOKEN = 32  # characters, which are too many to guess
_GUESSES = RateLimitItemPerMinute(10, 15)  # of shorter tokens, from one network
THIS_MACHINE = "loopback"


class Visitor(NamedTuple):
    """Requests with the same role and network count as one visitor's, and wait in one line."""

    role: Role
    network: str

    @property
    def has_token(self) -> bool:
        return self.role > Role.ANYONE


SERVER = Visitor(Role.ADMIN, "server")  # for the work that the server gives itself


class Tokens:
    """Holds digests, so that comparing takes the same time whatever a token's length."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.digests: dict[Role, bytes] = {}
        self._guessed = MemoryStorage()
        self._guesses = FixedWindowRateLimiter(self._guessed)
        for role, variable in VARIABLES.items():
            token = environment.get(variable, "").strip()
            if not token:
                continue
            if len(token) < SHORTEST_TOKEN:
                raise InvalidError(
                    f"The token in {variable} is so short that it could be guessed. "
                    f"Use at least {SHORTEST_TOKEN} random characters, such as those from: openssl rand -hex 32"
                )
            self.digests[role] = hashlib.sha256(token.encode(errors="surrogateescape")).digest()

    @property
    def read_only(self) -> bool:
        return not self.digests

    def role(self, authorization: bytes, network: str) -> Role:
        """The role that an Authorization header gives. Schemes other than Bearer are a proxy's business."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return Role.ANYONE
        return self.role_of(token, network)

    def role_of(self, token: bytes, network: str) -> Role:
        """Only short tokens are rationed, so that nobody can lock out the holder of a long one."""
        token = token.strip()
        is_short = len(token) < LONG_TOKEN
        if is_short and not self._guesses.test(_GUESSES, network):
            raise TooManyError(f"Too many wrong tokens came from here. Try again in {_GUESSES.multiples} minutes.")
        given = hashlib.sha256(token).digest()
        roles = [role for role, digest in self.digests.items() if hmac.compare_digest(given, digest)]
        # A program that keeps sending an old token has made one guess.
        if is_short and not roles and self._guessed.incr(f"{network} {given.hex()}", _GUESSES.get_expiry()) == 1:
            self._guesses.hit(_GUESSES, network)
        return max(roles, default=Role.WRONG_TOKEN)

    def refusal(self, role: Role, needed: Role) -> LedgerError:
        if needed > Role.ANYONE and self.read_only:
            return ReadOnlyError(f"This server is read-only. Start it with {VARIABLES[needed]} set.")
        if role == Role.WRONG_TOKEN:
            return UnauthorizedError("That is not one of this server's tokens.")
        wanted = f"Send `Authorization: Bearer` with the token in {VARIABLES[needed]}."
        if role == Role.ANYONE:
            return UnauthorizedError(f"This needs a token. {wanted}")
        return ForbiddenError(f"The write token only records and disputes matches. {wanted}")


@lru_cache(1024)
def network_of(client: str) -> str:
    """A client's address or, for IPv6, the block of addresses that one household is given."""
    try:
        address = ipaddress.ip_address(client)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_loopback:
        return THIS_MACHINE
    return str(address if address.version == 4 else ipaddress.IPv6Network((int(address), 64), strict=False))


@lru_cache(64)
def rebound(host: bytes, port: int) -> bool:
    """Whether a browser came to our loopback port under a site's name, as it does in DNS rebinding.

    A proxy that passes on the public name passes on the public port with it, and so is let through.
    """
    try:
        named = urlsplit(f"//{host.decode()}")
        name = named.hostname or "localhost"
        if (named.port or 80) == port and name.rstrip(".").rpartition(".")[2] != "localhost":
            ipaddress.ip_address(name)
    except ValueError:
        return True
    return False
