"""Signing in and out, and the link that an officer hands to members."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import segno
from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from ....ledger import spelling
from ....ledger.errors import InvalidError, LedgerError
from ....projections.facade import RatingLedger
from ..access import THIS_MACHINE, Role, network_of
from ..dependencies import CurrentVisitor, QuickReader, Reader
from ..site.frame import Reply
from .routing import CurrentScreen, check_form, desk_router, session_of
from .screens import Screen, sign_in_script
from .sessions import COOKIE, SESSION_SECONDS, Sessions

LONGEST_NAME = 60
_LONGEST_ADDRESS = 300
_OWN_PAGE = re.compile(r"[a-z-]+(\?[!-~]*)?")
_HOMES = {Role.ADMIN: "desk", Role.WRITER: "enter"}

router = desk_router(Role.ANYONE)
members_router = desk_router(Role.WRITER)
officers_router = desk_router(Role.ADMIN)


def sign_in_link(site: str, key: str, **more: str) -> str:
    """The key is in the fragment, which a browser sends to no server, and so to no log."""
    return f"{site.rstrip('/')}/sign-in#{urlencode({'key': key, **more})}"


@router.get("/sign-in")
async def sign_in_page(screen: CurrentScreen, reader: QuickReader) -> Response:
    return (await reader.run(_form, screen)).response()


def _form(ledger: RatingLedger, screen: Screen, refusal: LedgerError | None = None) -> Reply:
    return screen.page(ledger, "sign_in.html", refusal, script=sign_in_script(), longest=LONGEST_NAME)


@router.post("/sign-in")
async def sign_in(request: Request, screen: CurrentScreen, visitor: CurrentVisitor, reader: QuickReader) -> Response:
    sessions: Sessions = request.app.state.sessions
    key = _key_in(screen.given.pop("key", ""))
    try:
        name = _checked_name(screen.given.get("name", ""))
        if key:
            role = sessions.role_of(key, visitor.network)
        elif screen.session:  # they are only changing their name
            await check_form(request, screen.session)
            role = screen.session.role
        else:
            raise InvalidError("Give the token or the link that an officer gave you.")
    except LedgerError as refusal:
        return (await reader.run(_form, screen, refusal)).response()
    if screen.session:
        sessions.end(screen.session)
    wanted = screen.given.get("next", "")
    response = RedirectResponse(f"./{wanted if _OWN_PAGE.fullmatch(wanted) else _HOMES[role]}", 303)
    _set_cookie(request, response, sessions.cookie(role, name), SESSION_SECONDS[role])
    return response


def _key_in(typed: str) -> str:
    """A whole link may be pasted too."""
    return parse_qs(typed.partition("/sign-in#")[2]).get("key", [typed])[0].strip()


def _checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InvalidError(f"Give your name, in at most {LONGEST_NAME} letters. The log says who did each thing.")
    return spelling.checked(name)


def _set_cookie(request: Request, response: Response, value: str, seconds: int) -> None:
    """Without a path, a cookie belongs to the folder that the site is in, under any prefix of a proxy."""
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, value, seconds, path=None, secure=secure, httponly=True, samesite="lax")


@members_router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    request.app.state.sessions.end(session_of(request))
    response = RedirectResponse("./", 303)
    _set_cookie(request, response, "", 0)
    return response


@officers_router.get("/invite")
@officers_router.post("/invite")
async def invite_page(request: Request, screen: CurrentScreen, reader: Reader) -> Response:
    """Only the form can name another address, or a link from elsewhere could have the key sent there."""
    named = (await request.form()).get("site")
    site = str(named or request.app.state.address or request.base_url)
    key = request.app.state.sessions.link_key(Role.WRITER)
    return (await reader.run(_invitation, screen, site.strip(), key)).response()


def _invitation(ledger: RatingLedger, screen: Screen, site: str, key: str | None) -> Reply:
    host = _host_of(site)
    if not host or key is None:
        refusal = InvalidError("Give the site's whole address, such as https://ratings.example.org/.")
        return screen.page(ledger, "invite.html", refusal if key else None, origin=site, address=None)
    address = sign_in_link(site, key)
    code = segno.make_qr(address).svg_data_uri(scale=6, light="white")
    local = host == "localhost" or network_of(host) == THIS_MACHINE
    return screen.page(ledger, "invite.html", origin=site, address=address, code=code, local=local)


def _host_of(site: str) -> str | None:
    try:
        parts = urlsplit(site)
    except ValueError:
        return None
    whole = parts.scheme in ("http", "https") and not (parts.query or parts.fragment)
    return parts.hostname if whole and len(site) <= _LONGEST_ADDRESS else None
