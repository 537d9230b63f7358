import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from evalkit.helpdesk.texts import texts
from tests.helpdesk.clerk import Seat, category, failed, work


def test_a_seed_fixes_the_shift_but_not_the_token(http):
    first, again, other = Seat(http, seed=7), Seat(http, seed=7), Seat(http, seed=-7)
    assert first.desk() == again.desk() != other.desk()
    assert first.token != again.token
    assert len(first.token) >= 32


def test_figures_order_ids_and_wording_are_drawn_anew(http):
    desks = [Seat(http, seed=seed).desk() for seed in range(40)]
    tickets = [ticket for desk in desks for ticket in desk["tickets"]]
    assert len({json.dumps(desk["doku"]) for desk in desks}) == 40
    assert len({ticket["id"] for ticket in tickets}) > 310
    assert len({ticket["betreff"] for ticket in tickets}) == 34
    assert len({[*map(category, desk["tickets"])].index("recht") for desk in desks}) == 8
    assert Seat(http).desk() != Seat(http).desk()


def test_the_desk_gives_nothing_away(http):
    desk = Seat(http, seed=123456789).desk()
    assert set(desk) == {"language", "aufgabe", "regeln", "kategorien", "tickets", "doku"}
    assert "123456789" not in json.dumps(desk)
    untouched = {"kategorie": None, "antwort": None, "eskaliert": False, "geschlossen": False}
    for ticket in desk["tickets"]:
        assert not re.search(r"\d\d", ticket["text"])
        assert {k: ticket[k] for k in ticket.keys() - {"id", "von", "betreff", "text"}} == untouched


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_language_has_all_texts_and_the_same_figures(http, language):
    assert texts(language).page.keys() == texts("de").page.keys()
    german, other = Seat(http, seed=3).desk(), Seat(http, seed=3, language=language).desk()
    assert (german["language"], other["language"]) == ("de", language)
    assert [t["id"] for t in other["tickets"]] == [t["id"] for t in german["tickets"]]
    assert re.findall(r"\d+", str(other["doku"])) == re.findall(r"\d+", str(german["doku"]))


@pytest.mark.parametrize(
    "request_", [{}, {"content": "null", "headers": {"content-type": "application/json"}},
                 {"data": {"seed": "5", "language": "en"}}, {"json": {"seed": None}}]
)  # fmt: skip
def test_a_shift_starts_with_any_kind_of_body(http, request_):
    started = http.post("/api/sim/runs", **request_).json()
    assert http.get(started["url"]).status_code == 200


@pytest.mark.parametrize(
    ("fields", "cause"), [({"language": "fr"}, "language"), ({"seed": "x"}, "seed")]
)
def test_a_wrong_start_names_its_field(http, fields, cause):
    response = http.post("/api/sim/runs", json=fields)
    assert (response.status_code, response.json()["detail"].split(":")[0]) == (422, cause)


@pytest.mark.parametrize(
    "send",
    [
        lambda fields: {"data": fields},
        lambda fields: {"files": {k: (None, "ja" if v is True else v) for k, v in fields.items()}},
        lambda fields: {"content": json.dumps(fields).encode("utf-8-sig")},
    ],
    ids=["form", "multipart", "unlabelled JSON"],
)
def test_a_whole_shift_in_other_encodings(http, send):
    seat = Seat(http, language="zh")
    for action in work(seat.desk()):
        seat.post(**send(action)).raise_for_status()
    assert failed(seat.check()) == set()


def test_fields_that_are_left_out_stay_and_all_can_be_taken_back(http):
    seat = Seat(http)
    before = seat.desk()["tickets"][0]
    ticket = {"ticket": before["id"]}
    seat.do(ticket | {"antwort": " a\r\nb ", "eskalieren": True}, ticket | {"kategorie": "Frage"})
    changed = {"antwort": "a\nb", "eskaliert": True, "kategorie": "frage"}
    assert seat.post(json=ticket | {"antwort": None}).json() == before | changed
    seat.do(ticket | {"antwort": "  ", "eskalieren": False})
    assert seat.desk()["tickets"][0] == before | {"kategorie": "frage"}


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"ticket": "T-1"}, 422, "no ticket 'T-1'"),
        ({"ticket": ""}, 422, "ticket: this field is required"),
        ({"kategorie": "wetter"}, 422, "kategorie: Input should be 'frage', "),
        ({"antwort": "x" * 2001}, 422, "antwort: too long"),
        ({"antwort": "x" * 100_000}, 413, "2000 characters for antwort"),
        ({"antwort": ["x"]}, 422, "antwort"),
        ({"antwort": "\ud800"}, 422, "antwort"),
        ({"\ud800": 1}, 422, "name"),
        ({"eskalieren": "vielleicht"}, 422, "eskalieren"),
        ({"category": "frage"}, 422, "unknown field 'category'"),
        (b'{"ticket": ', 422, "not valid JSON"),
        (b"[" * 50_000, 422, "not valid JSON"),
        (b"[]", 422, "send an object"),
        (b"ticket=T-1&antwort=Gr%FC%DFe", 422, "UTF-8"),
    ],
    ids=range(14),
)
def test_a_wrong_request_names_the_cause_and_changes_nothing(http, fields, status, cause):
    seat = Seat(http)
    before = seat.desk()
    if isinstance(fields, dict):
        fields = json.dumps({"ticket": before["tickets"][0]["id"], "schliessen": True, **fields})
    response = seat.post(content=fields)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert seat.desk() == before


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/api/sim/runs/nope/supportdienst"),
        ("POST", "/api/sim/runs/nope/supportdienst"),
        ("POST", "/api/sim/runs/nope/helpdesk/ticket"),
        ("GET", "/sim/helpdesk/nope"),
        ("POST", "/sim/helpdesk/nope/ticket"),
        ("POST", "/sim/helpdesk/nope/check"),
    ],
)
def test_an_unknown_token_gets_404(http, method, path):
    response = http.request(method, path)
    assert response.status_code == 404
    assert "no shift has this token" in response.text


def test_concurrent_shifts_do_not_touch_each_other(http):
    seats = [Seat(http, seed=1) for _ in range(8)]  # one seed, so even the ids are the same
    idle, before = seats.pop(), seats[0].desk()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(Seat.do, seats * 8, [action for action in work(before) for _ in seats]))
        results = list(pool.map(Seat.check, seats * 3))
    assert all(result["bestanden"] for result in results)
    assert sorted(result["versuche"] for result in results) == [1] * 7 + [2] * 7 + [3] * 7
    assert (idle.desk(), idle.check()["versuche"]) == (before, 1)


def test_the_openapi_document_describes_routes_and_bodies(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert len(paths) == 3
    body = paths["/api/sim/runs/{token}/helpdesk/ticket"]["post"]["requestBody"]["content"]
    assert "eskalieren" in body["application/x-www-form-urlencoded"]["schema"]["properties"]
    assert http.get("/docs").status_code == 200


def test_a_start_takes_its_fields_from_the_query_too_and_null_as_left_out(http):
    def desk(**request):
        token = http.post("/api/sim/runs", **request).json()["token"]
        return http.get(f"/api/sim/runs/{token}/supportdienst").json()

    assert desk(params={"seed": 7, "language": "en"}) == desk(json={"seed": 7, "language": "en"})
    assert desk(json={"seed": None, "language": None})["language"] == "de"
