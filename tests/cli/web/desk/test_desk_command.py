import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from zoneinfo import ZoneInfoNotFoundError

import ifaddr
import pytest
import tzlocal
from rating_ledger.cli.web import running
from rating_ledger.projections import RatingLedger

# In place of a browser, it prints what one would be given.
PROGRAM = """import webbrowser; webbrowser.open = lambda link: print("Opened", link, flush=True)
from rating_ledger.cli.main import main; main()"""


@contextmanager
def desk(path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RATING_LEDGER")}
    command = [sys.executable, "-c", PROGRAM, "desk", path, "--port", "0", "--by", "Olga"]
    environment["TZ"] = "America/Denver"
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line.split()[1] for line in process.stdout if line.startswith("Opened"))
            yield SimpleNamespace(link=link, url=link.partition("/sign-in")[0])
        finally:
            process.terminate()


def test_one_command_leads_from_nothing_to_a_signed_in_desk(tmp_path, chromium):
    path, page = tmp_path / "club.db", chromium.new_page()
    page.set_default_timeout(120_000)  # a server is slow to start on a busy machine
    with desk(path) as started:
        page.goto(started.link)
        page.wait_for_url("**/desk")
        assert "Signed in as Olga (officer)" in page.inner_text("main")
        assert "There are no results yet" in page.inner_text("main")
        page.get_by_role("link", name="Invite members").click()
        key = page.inner_text("pre").partition("#")[2]
    tokens = tmp_path / "club.db.tokens"
    assert sys.platform == "win32" or tokens.stat().st_mode & 0o077 == 0
    assert not any(token in started.link for token in re.findall("=(.*)", tokens.read_text()))
    with RatingLedger.open(path) as ledger:
        assert [(pool.pool, pool.settings.timezone) for pool in ledger.status().pools] == [("main", "America/Denver")]
    with desk(path) as restarted:  # the members' link still works
        page.goto(f"{restarted.url}/sign-in#{key}")
        page.get_by_label("Your name").fill("Mia")
        page.keyboard.press("Enter")
        page.wait_for_url("**/enter")
        assert "Mia (member)" in page.inner_text("main")


def test_on_a_network_members_are_sent_to_this_computers_address(tmp_path, run, monkeypatch):
    own = ["127.0.0.1", "169.254.0.7", "172.17.0.1", "192.168.1.20"]
    adapters = [ifaddr.Adapter(ip, ip, [ifaddr.IP(ip, 24, ip)]) for ip in own]
    hosts, served, listen = [], [], running.listen
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(running, "listen", lambda host, port: hosts.append(host) or listen("127.0.0.1", port))
    monkeypatch.setattr(running, "run", lambda app, listener: served.append(app.state.address))
    for more in ([], ["--network"]):
        said = run("desk", tmp_path / "club.db", "--port", 0, "--no-browser", *more).stdout
    assert hosts == ["127.0.0.1", "0.0.0.0"]
    assert served[0] is None and served[1].startswith("http://192.168.1.20:") and served[1] in said


@pytest.mark.parametrize(
    ("file", "said"), [("club.db", "not a"), ("club.db.tokens", "Delete the file, and new tokens will be made")]
)
def test_a_file_that_is_something_else_is_left_alone(tmp_path, run, file, said):
    (tmp_path / file).write_text("Minutes of the meeting")
    assert said in run("desk", tmp_path / "club.db", "--port", 0, "--no-browser", status=1).stderr
    assert (tmp_path / file).read_text() == "Minutes of the meeting"


def test_where_the_computers_zone_is_unclear_it_says_how_to_give_one(tmp_path, run, monkeypatch):
    def conflict():
        raise ZoneInfoNotFoundError("Multiple conflicting time zone configurations found")

    monkeypatch.setattr(tzlocal, "get_localzone_name", conflict)
    assert "--timezone" in run("desk", tmp_path / "club.db", "--port", 0, "--no-browser", status=1).stderr
    assert not (tmp_path / "club.db").exists()
