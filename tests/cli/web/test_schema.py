"""What client generators need of /openapi.json."""

import json
from urllib.parse import urljoin

import pytest


@pytest.fixture(scope="module")
def schema(club):
    return club.anyone.get("/openapi.json").json()


def test_the_server_is_found_under_a_prefix(schema):
    assert (
        urljoin("https://club.example/ratings/openapi.json", schema["servers"][0]["url"])
        == "https://club.example/ratings/"
    )


def test_fields_that_may_be_left_out_have_their_default_in_words(schema):
    models = schema["components"]["schemas"]
    for name in ("MatchEntry", "SideEntry", "Void", "PredictBody", "NewPool"):
        assert [field for field, about in models[name]["properties"].items() if "default" in about] == []
    assert models["MatchEntry"]["required"] == ["sides"]
    assert 'The default is "main".' in models["MatchEntry"]["properties"]["pool"]["description"]
    assert models["Recorded"]["properties"]["notes"]["default"] == []  # so that clients know it is always there


def test_a_number_or_a_word_is_spelled_with_an_enum(schema):
    assert {"type": "string", "enum": ["off"]} in schema["components"]["schemas"]["Settings"]["properties"]["min_rd"][
        "anyOf"
    ]
    assert '"const"' not in json.dumps(schema)


def test_ids_and_times_may_be_numbers(schema):
    def types(field):
        return {choice["type"] for choice in field["anyOf"]}

    models = schema["components"]["schemas"]
    assert types(models["SideEntry"]["properties"]["players"]["items"]) == {"string", "integer"}
    assert types(models["MatchEntry"]["properties"]["id"]) == {"string", "integer", "null"}
    assert types(models["MatchEntry"]["properties"]["at"]) == {"string", "number", "null"}


def test_each_operation_has_its_name_its_token_and_the_refusal(schema, club):
    assert schema["paths"]["/api/head-to-head"]["get"]["operationId"] == "get_head_to_head"
    assert "RATING_LEDGER_ADMIN_TOKEN" in schema["paths"]["/api/pools"]["post"]["description"]
    for operation in (operation for path in schema["paths"].values() for operation in path.values()):
        assert operation["responses"]["default"]["content"]["application/json"]["schema"]["$ref"].endswith("/Problem")
        assert "422" not in operation["responses"]
        assert ("security" in operation) == ("Needs the token" in operation.get("description", ""))
    assert club.log.read_text().count("Warning") == 0


def test_writes_take_an_idempotency_key(schema):
    def parameters(route):
        return [(each["in"], each["name"]) for each in schema["paths"][route]["post"].get("parameters", [])]

    assert parameters("/api/adjust") == parameters("/api/matches") == [("header", "Idempotency-Key")]
    assert parameters("/api/replay") == parameters("/api/predict") == []
