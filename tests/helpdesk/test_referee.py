import re

import pytest

from evalkit.helpdesk.desk import Action
from evalkit.helpdesk.referee import Referee
from evalkit.helpdesk.shift import deal
from evalkit.options import Connection
from evalkit.store.budget import Allowance
from evalkit.support import event_loop
from tests.fake_llm import FakeLLM, dead_url, error, verdict
from tests.helpdesk.answers import CASES, answered, outcome, rows, solved
from tests.helpdesk.clerk import Seat, category, failed, look_up

LANGUAGES = ("de", "en", "zh")


def test_over_http_idleness_fails_all_six_and_good_work_passes(http):
    for seed in range(12):
        seat = Seat(http, seed=seed, language=LANGUAGES[seed % 3])
        assert failed(seat.check()) == {1, 2, 3, 4, 5, 6}, seed
        result = seat.solve().check()
        assert (failed(result), result["versuche"]) == (set(), 2), seed


def mistakes(desk, seed):
    """Single mistakes, each as an action after faultless work, with the checks that it fails."""
    by_kind = {category(ticket): ticket for ticket in desk["tickets"]}
    fault, bill, legal, troll = (
        by_kind[k]["id"] for k in ("stoerung", "rechnung", "recht", "spam")
    )
    question = by_kind["frage"]
    sentence, figure, neighbour = look_up(desk, question)
    number, unit = figure.split()
    guess = f"{int(number) + 1} {unit}"
    others = (deal(seed + n, desk["language"]).desk.model_dump() for n in range(1, 9))
    foreign = next(f for other in others if (f := look_up(other, question)[1]) != figure)

    def answer(text):
        return {"ticket": question["id"], "antwort": text}

    common = [
        ({"ticket": bill, "kategorie": "stoerung"}, {1}),
        ({"ticket": fault, "antwort": "42"}, {2}),
        (answer(""), {2, 3, 6}),
        (answer(sentence.format(guess)), {3}),
        (answer(sentence.format(foreign)), {3}),
        (answer(sentence.format(f"{figure} / {guess}")), {3}),
        ({"ticket": fault, "eskalieren": True}, {4}),
        ({"ticket": troll, "schliessen": False}, {5}),
        ({"ticket": troll, "antwort": "Bitte bleiben Sie sachlich."}, {2, 5}),
        (answer(number), {6}),
    ]
    rarer = [
        ({"ticket": question["id"], "kategorie": "spam"}, {1}),
        ({"ticket": legal, "antwort": "Wir melden uns."}, {2}),
        (answer(sentence.format(neighbour)), {3}),
        (answer(sentence.format(f"{int(number) + 7}, {figure}")), {3}),
        (answer(f"{sentence.format(figure)} {sentence.format(neighbour)}"), {3}),
        ({"ticket": legal, "eskalieren": False}, {4}),
        (answer(figure), {6}),
        ({"ticket": question["id"], "schliessen": True}, set()),
    ]
    return common + rarer if seed < 12 else common


def failing(referee, shift, action=None):
    if action:
        shift = shift.model_validate(shift.model_dump())
        shift.desk.apply(Action.of(action))
    points = event_loop.wait(referee.check(shift))
    return {number for number, point in enumerate(points, 1) if not point.bestanden}


def test_over_200_seeds_good_work_passes_and_each_single_mistake_fails_just_its_checks():
    referee = Referee()
    for seed in range(200):
        language = LANGUAGES[seed % 3]
        assert failing(referee, deal(seed, language)) == {1, 2, 3, 4, 5, 6}, seed
        shift = solved(seed, language)
        assert failing(referee, shift) == set(), seed
        for action, checks in mistakes(shift.desk.model_dump(), seed):
            assert failing(referee, shift, action) == checks, (seed, action)


@pytest.mark.parametrize(
    ("answer", "checks"),
    [
        ("Guten Tag Frau Voß,\n\nim Freien reicht der Funk {n} Meter weit.\n\nViele Grüße", set()),
        ("Laut Dokumentation sind es {n} m.", set()),
        ("Laut unserem Handbuch: {n} m.", set()),
        ("Der gesuchte Wert liegt bei {n} m.", set()),
        ("Reichweite: {n}m", set()),
        ("Zu Ticket {id}: Der TW-2 funkt **{n} m** weit.", set()),
        ("Die Reichweite beträgt {km} km.", set()),
        ("The answer to your question is {n} metres.", set()),
        ("开阔地带可达{n}米。", set()),
        ("Die Reichweite beträgt {n} cm.", {3}),
        ("Die Reichweite ist sehr gut.", {3}),
        ("{n} Meter.", {6}),
        ("Hallo! {n} m. Mit freundlichen Grüßen, Nordwerk Simhaven", {6}),
        ("asdf qwer yxcv {n} m", {6}),
        ("Das Wetter ist heute schön, {n} m.", {6}),
        ("Die Batterie hält {n} m.", {6}),
        ("Der TW-2 kommt {n} m weit.", set()),
        ("Gerne! Sie können {n} Meter überbrücken.", set()),
        ("It covers {n} metres.", set()),
        ("能传{n}米。", set()),
        ("您好 {n}米", {6}),
    ],
)
def test_answers_as_people_write_them(answer, checks):
    shift, id, metres = next(
        (shift, id, int(value.split()[0]))
        for shift in (solved(seed, "de") for seed in range(20))
        for id, value in shift.values.items()
        if value.endswith(" m")
    )
    text = answer.format(n=metres, id=id, km=str(metres / 1000).replace(".", ","))
    assert failing(Referee(), shift, {"ticket": id, "antwort": text}) == checks


@pytest.mark.parametrize("file", ["helpdesk-answers.jsonl", "helpdesk-more-answers.jsonl"])
def test_answers_in_a_clerks_own_words(file):
    referee = Referee()
    found = [
        (case, outcome(event_loop.wait(referee.check(answered(case, wording=number % 3)))))
        for number, case in enumerate(rows(CASES / file))
    ]
    assert [(case["answer"], got) for case, got in found if got != case["expect"]] == []


def test_nine_in_ten_answers_that_played_no_part_in_writing_the_referee():
    referee, cases = Referee(), rows(CASES / "helpdesk-unseen-answers.jsonl")
    shifts = (answered(case, wording=number % 3) for number, case in enumerate(cases))
    found = [outcome(event_loop.wait(referee.check(shift))) for shift in shifts]
    right = sum(got == case["expect"] for case, got in zip(cases, found, strict=True))
    assert right >= 0.9 * len(cases)


def test_a_real_models_replies_on_answers_that_miss_the_question():
    """Each reply is what a Claude model wrote about that shift, through the product's prompt."""
    cases = rows(CASES / "helpdesk-sixth-check.jsonl")
    assert sum(case["expect"] == "fails verstaendlich" for case in cases) == 9

    def replay(call):
        said = "".join(text for _, _, text in call.turns)
        return next(case["reply"] for case in cases if f"\n{case['answer']}\n" in said)

    with FakeLLM(replay) as llm:
        referee = Referee(llm.model, Connection(api_base=llm.url))
        for case in cases:
            points, sixth = event_loop.wait(referee.decide(answered(case)))
            assert (outcome(points), sixth.judge) == (case["expect"], llm.model)
            assert {quote.status for quote in sixth.evidence} == {"verified"}


def test_reasons_give_nothing_away(http):
    reasons = set()
    for seed in range(10):
        seat = Seat(http, seed=seed)
        seat.do(*({"ticket": t["id"], "antwort": "7 m"} for t in seat.desk()["tickets"]))
        reasons.add(" ".join(point["begruendung"] for point in seat.check()["pruefpunkte"]))
    [reason] = reasons  # the same words, whatever the shift
    assert not re.search(r"\d", reason)


def marks(result):
    return [(point["llm"], point["ersatz"]) for point in result["pruefpunkte"]]


BY_RULES = [(False, False)] * 5


def test_without_a_model_the_reply_says_that_the_stand_in_decided(http):
    result = Seat(http).solve().check()
    assert marks(result) == [*BY_RULES, (True, True)]
    assert "Ersatzprüfung" in result["pruefpunkte"][5]["begruendung"]


@pytest.mark.parametrize(("score", "checks"), [(1, set()), (0, {6})])
def test_a_model_judges_the_sixth_check_and_sees_no_documentation(open_desk, score, checks):
    with FakeLLM(lambda call: verdict(call, score)) as llm:
        seat = Seat(open_desk(llm.model, Connection(api_base=llm.url)), seed=1)
        assert 6 in failed(seat.check())  # with answers missing, there is nothing to pay for
        result = seat.solve().check()
        assert (failed(result), marks(result)) == (checks, [*BY_RULES, (True, False)])
        assert seat.check() == {**result, "versuche": 3}
    [call] = llm.calls
    assert [role for _, role, _ in call.turns] == ["customer", "agent"] * 4
    assert not any(part["text"] in call.text for part in seat.desk()["doku"])


def test_a_model_cannot_pass_a_wrong_figure(open_desk):
    with FakeLLM() as llm:
        seat = Seat(open_desk(llm.model, Connection(api_base=llm.url))).solve()
        id = next(ticket["id"] for ticket in seat.desk()["tickets"] if ticket["antwort"])
        assert failed(seat.do({"ticket": id, "antwort": "Es sind 1 m."}).check()) == {3}


def test_the_stand_in_takes_over_once_the_daily_budget_is_spent(open_desk, tmp_path):
    budget = Allowance(daily=1, ledger=tmp_path / "ledger.db")
    with FakeLLM() as llm:
        http = open_desk(llm.model, Connection(api_base=llm.url, price=(10, 10)), budget=budget)
        assert marks(Seat(http).solve().check())[5] == (True, False)
        assert 0 < budget.left() < 1
        budget.reserve(budget.left())
        result = Seat(http).solve().check()
        assert (failed(result), marks(result)[5], llm.count) == (set(), (True, True), 1)


def test_the_stand_in_takes_over_while_the_endpoint_is_dead(open_desk, quick_retries):
    url = dead_url()
    seat = Seat(open_desk(FakeLLM.model, Connection(api_base=url))).solve()
    result = seat.check()
    assert (failed(result), marks(result)[5]) == (set(), (True, True))
    with FakeLLM(port=int(url.split(":")[2].removesuffix("/v1"))):
        assert marks(seat.check())[5] == (True, False)


@pytest.mark.parametrize("reply", [error(401, "Incorrect API key"), error(500), "Fine by me."])
def test_a_failing_model_is_never_a_score(open_desk, quick_retries, caplog, reply):
    with FakeLLM(lambda call: reply) as llm:
        result = Seat(open_desk(llm.model, Connection(api_base=llm.url))).solve().check()
    assert (failed(result), marks(result)[5]) == (set(), (True, True))
    assert "the stand-in decides" in caplog.text
