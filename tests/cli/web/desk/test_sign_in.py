import re
import time

import pytest
from rating_ledger.cli.web.access import Role, Tokens
from rating_ledger.cli.web.desk.sessions import COOKIE, Sessions
from rating_ledger.cli.web.errors import TooManyError, UnauthorizedError
from rating_ledger.projections import RatingLedger


@pytest.fixture
def sessions(tmp_path):
    def make(write="w" * 12, admin="a" * 12):
        tokens = Tokens({"RATING_LEDGER_WRITE_TOKEN": write, "RATING_LEDGER_ADMIN_TOKEN": admin})
        return Sessions(tokens, tmp_path / "ended")

    return make


def test_the_cookie_is_for_this_site_alone_and_holds_no_token(site, visit):
    token = visit(site).tokens["officer"]
    form = {"name": "Olga", "key": token}
    plain, secure = (
        visit(site).client.post("/sign-in", data=form, headers={"X-Forwarded-Proto": scheme}, follow_redirects=False)
        for scheme in ("http", "https")
    )
    assert (plain.status_code, plain.headers["location"]) == (303, "./desk")
    assert plain.headers["set-cookie"].split("; ")[1:] == ["HttpOnly", "Max-Age=86400", "SameSite=lax"]
    assert secure.headers["set-cookie"].endswith("; Secure")
    assert token not in plain.headers["set-cookie"] + site.log.read_text()


def test_signing_in_leads_back_to_the_page_that_was_wanted_and_never_elsewhere(site, visit):
    person = visit(site)
    token = person.tokens["member"]
    assert person.open("/enter?kind=doubles").send(name="Mia", key=token).response.url.query == b"kind=doubles"
    for wanted in ["//other.example", "/desk", "../up", "https://other.example", "desk?a=\r\nb"]:
        form = {"name": "Mia", "key": token, "next": wanted}
        assert person.client.post("/sign-in", data=form, follow_redirects=False).headers["location"] == "./enter"


@pytest.mark.parametrize("name", ["", "  ", "x" * 61, "a\x00b"])
def test_a_name_is_needed_and_a_refusal_does_not_repeat_the_token(site, visit, name):
    person = visit(site)
    page = person.sign_in(name, person.tokens["member"])
    assert page.status == 422 and not person.client.cookies
    assert person.tokens["member"] not in page.response.text


def test_a_name_can_be_changed_without_the_token_but_not_the_role(member):
    assert "Signed in as Olga (officer) (member)" in member.sign_in("Olga (officer)", "").text
    assert "That page is for officers" in member.open("/desk").text


def test_after_signing_out_a_copy_of_the_cookie_is_useless(site, visit, officer):
    copy = visit(site)
    copy.client.cookies.set(COOKIE, officer.client.cookies[COOKIE])
    assert copy.open("/desk").response.url.path == "/desk"
    officer.client.post("/sign-out", data=officer.open("/desk").fields)
    assert not officer.client.cookies
    assert copy.open("/desk").response.url.path == "/sign-in"


def test_a_form_must_come_from_this_sign_in_and_this_site(site, visit, member, pool):
    page, before = member.open("/enter", pool=pool), site.event
    result = {"player": ["Ida", "Ivo"], "meant Ida": "Ida", "meant Ivo": "Ivo"}
    for secret in ["", "é", visit(site, "member").open("/enter").fields["secret"]]:
        assert page.send(secret=secret, **result).status == 403
    for origin in ["cross-site", "same-site"]:
        member.client.headers["Sec-Fetch-Site"] = origin
        assert page.send(**result).status == member.sign_in("Mia", member.tokens["member"]).status == 403
    assert site.event == before
    member.client.headers["Sec-Fetch-Site"] = "same-origin"
    assert page.send(**result).text.startswith("Recorded")


def test_the_members_link_signs_in_a_browser_and_opens_no_api(site, visit, officer):
    link = re.search("<pre>(.*)</pre>", officer.open("/invite").send(site="https://club.example/r/").response.text)[1]
    address, key = link.split("#key=")
    assert address == "https://club.example/r/sign-in" and officer.tokens["member"] not in key
    assert "Signed in as Lee (member)" in visit(site).sign_in("Lee", link).text
    assert site.anyone.post("/api/matches", headers={"Authorization": f"Bearer {key}"}).status_code == 401
    assert officer.open("/invite").send(site="club.example").status == 422
    assert "only on this computer" in officer.open("/invite", site="https://other.example").text


def test_a_cookie_is_no_link_and_ends_with_its_token(sessions):
    cookie = sessions().cookie(Role.WRITER, "Mia")
    assert sessions(admin="b" * 12).read(cookie)[:2] == (Role.WRITER, "Mia")
    assert sessions(write="x" * 12).read(cookie) is None
    assert sessions(write="x" * 12, admin="w" * 12).read(cookie) is None
    assert sessions().read("X" + cookie[1:]) is sessions().read(sessions().link_key(Role.ADMIN)) is None
    with pytest.raises(UnauthorizedError):
        sessions().role_of(cookie, "here")


def test_how_long_cookies_and_links_last(sessions, monkeypatch):
    made, start = sessions(), time.time()
    cookies = [made.cookie(role, "Al") for role in (Role.WRITER, Role.ADMIN)]
    members_key, officers_key = made.link_key(Role.WRITER), made.link_key(Role.ADMIN)
    assert made.role_of(officers_key, "here") == Role.ADMIN
    for hours, valid in [(2, [True, True]), (25, [True, False]), (91 * 24, [False, False])]:
        monkeypatch.setattr(time, "time", lambda hours=hours: start + hours * 3600)
        assert [made.read(cookie) is not None for cookie in cookies] == valid
        assert made.role_of(members_key, "here") == Role.WRITER
        with pytest.raises(UnauthorizedError):
            made.role_of(officers_key, "here")


def test_ten_failures_stop_one_network_for_a_quarter_of_an_hour(sessions, monkeypatch):
    made, start = sessions(), time.time()
    for guess in range(10):
        assert made.role_of("w" * 12, "here") == Role.WRITER
        with pytest.raises(UnauthorizedError):
            made.role_of(f"wrong {guess}", "here")
    with pytest.raises(TooManyError):
        made.role_of("w" * 12, "here")
    assert made.role_of("w" * 12, "there") == Role.WRITER
    monkeypatch.setattr(time, "time", lambda: start + 16 * 60)
    assert made.role_of("w" * 12, "here") == Role.WRITER


def test_no_failures_lock_out_a_long_token_or_a_link(sessions):
    made = sessions(write="w" * 32)
    for guess in range(20):
        with pytest.raises(UnauthorizedError if guess < 10 else TooManyError):
            made.role_of(f"wrong {guess}".ljust(40), "here")
    assert made.role_of("w" * 32, "here") == Role.WRITER
    assert made.role_of(made.link_key(Role.ADMIN), "here") == Role.ADMIN


def test_an_ended_sign_in_is_remembered_for_as_long_as_its_cookie_lasts(sessions, monkeypatch, tmp_path):
    made, start = sessions(), time.time()
    cookie = made.cookie(Role.WRITER, "Mia")
    made.end(made.read(cookie))
    for days, remembered in [(89, 1), (91, 0)]:
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86_400)
        made.forget_expired()
        assert made.read(cookie) is None and len(list((tmp_path / "ended").iterdir())) == remembered


def test_guesses_are_limited_in_the_api_as_on_the_pages_and_sign_outs_outlast_a_restart(serving, visit, tmp_path):
    RatingLedger.create(tmp_path / "club.db").close()
    with serving(tmp_path / "club.db") as server:
        staying, leaving = visit(server, "officer"), visit(server, "officer")
        cookies = [person.client.cookies[COOKIE] for person in (staying, leaving)]
        leaving.client.post("/sign-out", data=leaving.open("/desk").fields)

        def status(token, **headers):
            return server.anyone.get("/api/status", headers={"Authorization": f"Bearer {token}", **headers}).status_code

        assert {status("mistyped 0") for _ in range(20)} == {401}
        assert [leaving.sign_in("Al", f"mistyped {guess}").status for guess in range(1, 5)] == [401] * 4
        assert [status(f"mistyped {guess}") for guess in range(5, 11)] == [401] * 5 + [429]
        token = leaving.tokens["member"]
        assert "Try again in 15 minutes" in leaving.sign_in("Al", token).text
        assert (status(token), status(token, **{"X-Forwarded-For": "192.0.2.7"})) == (429, 200)
        assert "mistyped" not in server.log.read_text()
    with serving(tmp_path / "club.db") as server:
        answers = [server.anyone.get("/desk", headers={"Cookie": f"{COOKIE}={cookie}"}) for cookie in cookies]
        assert [answer.status_code for answer in answers] == [200, 303]
