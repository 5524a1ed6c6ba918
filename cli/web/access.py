"""Who is asking, and whether they may."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from .replies import ADMIN, ANYONE, WRITER, Reply, refusal

VARIABLES = {ADMIN: "RATING_LEDGER_ADMIN_TOKEN", WRITER: "RATING_LEDGER_WRITE_TOKEN"}


class Tokens:
    """Holds digests, so that comparing takes the same time whatever a token's length."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        tokens = {role: environment.get(name, "").strip() for role, name in VARIABLES.items()}
        self._digests = {
            role: hashlib.sha256(token.encode(errors="surrogateescape")).digest()
            for role, token in tokens.items()
            if token
        }

    @property
    def read_only(self) -> bool:
        return not self._digests

    def role(self, authorization: bytes) -> int | None:
        """None for a token that is not ours. Other schemes are a proxy's business."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return ANYONE
        given = hashlib.sha256(token.strip()).digest()
        roles = [role for role, digest in self._digests.items() if hmac.compare_digest(given, digest)]
        return max(roles, default=None)

    def refuse(self, role: int | None, needed: int) -> Reply:
        if needed and self.read_only:
            return refusal("read_only", f"This server is read-only. Start it with {VARIABLES[needed]} set.")
        if role is None:
            return refusal("unauthorized", "That is not one of this server's tokens.")
        wanted = f"Send `Authorization: Bearer` with the token in {VARIABLES[needed]}."
        if role == ANYONE:
            return refusal("unauthorized", f"This needs a token. {wanted}")
        return refusal("forbidden", f"The write token only records matches. {wanted}")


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
