"""The routes of extra_routes.py, which stand for those that will be added."""


def test_a_form_a_cookie_and_a_redirect(extended):
    done = extended.write.post("/test/enter", data={"winner": "cy", "loser": "di"}, follow_redirects=True)
    assert [response.status_code for response in [*done.history, done]] == [303, 200]
    match = extended.anyone.get("/api/matches?player=cy").json()["matches"][0]
    assert done.text == f"Recorded {match['id']}"
    assert "default-src 'none'" in done.headers["content-security-policy"]


def test_an_http_exception_keeps_its_status_and_headers(extended):
    response = extended.anyone.get("/test/entered")
    assert (response.status_code, response.headers["location"]) == (303, "../log")


def test_a_refused_form_gets_a_page(extended):
    for form, status, said in [
        ({"winner": "cy"}, 422, "No loser was given."),
        ({"winner": "cy", "loser": "cy"}, 422, "in the match twice"),
        ({"winner": "cy", "loser": "x" * 4_000_000}, 413, "4,000,000 bytes"),
    ]:
        response = extended.write.post("/test/enter", data=form)
        assert (response.status_code, response.headers["content-type"]) == (status, "text/html; charset=utf-8")
        assert said in response.text


def test_a_write_needs_a_token_even_if_its_route_forgets_to_ask(extended):
    assert extended.anyone.post("/test/enter", data={"winner": "cy", "loser": "di"}).status_code == 401
    assert extended.anyone.post("/test/unguarded").status_code == 401
    assert extended.anyone.get("/api/rating?player=allowed").status_code == 404


def test_a_mistake_in_a_route_is_logged_and_stops_no_worker(extended):
    assert extended.anyone.get("/api/status").status_code == 200
    starts = extended.metric("rating_ledger_worker_starts_total")
    response = extended.anyone.get("/api/test/unpicklable")
    assert (response.status_code, response.json()["code"]) == (500, "internal")
    assert "lambda" in extended.log.read_text() and "lambda" not in response.text
    assert extended.anyone.get("/api/status").status_code == 200
    assert extended.metric("rating_ledger_worker_starts_total") == starts
