"""Who is signed in. A cookie or a link is signed with its role's token, so a new token ends them all."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from itsdangerous import BadData, URLSafeTimedSerializer

from ....ledger.connection import explain
from ..access import Role, Tokens
from ..errors import UnauthorizedError, public

COOKIE = "rating_ledger"
TITLES = {Role.ADMIN: "officer", Role.WRITER: "member"}

_HOUR = 3600
SESSION_SECONDS = {Role.ADMIN: 24 * _HOUR, Role.WRITER: 90 * 24 * _HOUR}
_LINK_SECONDS = {Role.ADMIN: _HOUR, Role.WRITER: None}  # the members' link may hang on a wall


class LapsedError(UnauthorizedError):
    """The sign-in must end, for a reason that only the ledger shows."""


class Session(NamedTuple):
    role: Role
    name: str
    secret: str  # its forms send this back, which another site cannot
    since: float  # Unix time

    @property
    def is_officer(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def actor(self) -> str:
        """For the log. People name themselves, so the role keeps a member from passing for an officer."""
        return f"{self.name} ({TITLES[self.role]})"


class Sessions:
    """The folder `ended` gets an empty file for each sign-in that is ended, so that a restart does not revive it."""

    def __init__(self, tokens: Tokens, ended: Path) -> None:
        self._tokens, self._ended = tokens, ended
        self._cookies, self._links = _signers(tokens, "cookie"), _signers(tokens, "link")

    def cookie(self, role: Role, name: str) -> str:
        return self._cookies[role].dumps([name, secrets.token_urlsafe(16), time.time()])

    def read(self, cookie: str) -> Session | None:
        for role, signer in self._cookies.items():
            try:
                name, secret, since = signer.loads(cookie, SESSION_SECONDS[role])
            except BadData:
                continue
            return None if (self._ended / secret).exists() else Session(role, name, secret, since)
        return None

    def end(self, session: Session) -> None:
        """So that a copy of the cookie is of no use either."""
        try:
            self._ended.mkdir(exist_ok=True)
            (self._ended / session.secret).touch()
        except OSError as error:
            raise public(explain(self._ended, error)) from None

    def forget_expired(self) -> None:
        """The cookies of those that were ended so long ago have expired too."""
        with suppress(OSError):  # the files are only clutter
            for file in self._ended.iterdir():
                if file.stat().st_mtime < time.time() - max(SESSION_SECONDS.values()):
                    file.unlink()

    def link_key(self, role: Role) -> str | None:
        """What a link holds in place of the role's token. It signs a browser in, and is of no use to the API."""
        return self._links[role].dumps(0) if role in self._links else None

    def role_of(self, key: str, network: str) -> Role:
        """The role that a token or a link's key gives."""
        role = max(self._tokens.role_of(key.encode(), network), self._linked_role(key))
        if role == Role.WRONG_TOKEN:
            raise UnauthorizedError("That token or link is wrong, or no longer in use. Ask an officer for a new one.")
        return role

    def _linked_role(self, key: str) -> Role:
        for role, signer in self._links.items():
            try:
                signer.loads(key, _LINK_SECONDS[role])
            except BadData:
                continue
            return role
        return Role.WRONG_TOKEN


def _signers(tokens: Tokens, purpose: str) -> dict[Role, URLSafeTimedSerializer]:
    return {role: URLSafeTimedSerializer(digest, f"{purpose} {role.name}") for role, digest in tokens.digests.items()}
