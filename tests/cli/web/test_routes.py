"""The routes of extra_routes.py, which stand for those that will be added."""


def test_a_write_needs_a_token_even_if_its_route_forgets_to_ask(extended):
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
