"""Causes and topics, through the public calls."""

import csv
import json
from itertools import chain

import numpy as np
import pytest
from playwright.sync_api import expect

import evalkit
from evalkit import Judgement, Quote
from evalkit.grouping.blame import Blamer
from evalkit.grouping.causes import sort_causes
from evalkit.grouping.model import Sign, packed
from evalkit.report import RuleResult
from evalkit.words import Words
from tests.fake_llm import FakeLLM
from tests.grouping.desk import MATTERS, WAYS, chat, chats, scored

AWAY, RUDE = "Sent to another channel without an answer", "Was rude, or blamed the customer"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return scored(tmp_path_factory.mktemp("grouped") / "run")


def test_score_finds_what_went_wrong_by_itself(run):
    assert {(r.metadata["way"], r.cause) for r in run.reports()} == {
        ("good", None),
        ("away", AWAY),
        ("rude", RUDE),
    }


def test_the_local_judge_tells_unhelpful_answers_apart(tmp_path):
    run = scored(tmp_path, chats(("jargon", "denial"), ("password",)))
    assert {(r.metadata["way"], r.cause) for r in run.reports() if r.cause} == {
        ("jargon", "Answered in words that the customer did not understand"),
        ("denial", "Denied the problem"),
    }


def test_a_stock_reply_is_a_cause_that_is_named_in_the_pages_language(tmp_path):
    given = chats(("stock",), ("parcel",))
    run = scored(tmp_path, given)
    assert run.summary.causes[0].name.endswith(f", as in “{WAYS['stock'][0]}”")
    assert (
        ", as in “" not in run.write_reports("de").read_text(encoding="utf-8").split("<script")[0]
    )


def test_a_topic_holds_one_matter_in_all_languages(run):
    matters = {}
    for report in run.reports():
        matters.setdefault(report.topic, set()).add(report.metadata["matter"])
    assert None not in matters
    assert all(len(each) == 1 for each in matters.values())
    assert len(matters) < sum(map(len, MATTERS.values()))


def test_the_files_name_topics_and_causes(run):
    summary = json.loads((run.folder / "summary.json").read_text(encoding="utf-8"))
    assert {each["name"]: each["count"] for each in summary["causes"]} == {AWAY: 15, RUDE: 15}
    assert sum(each["count"] for each in summary["topics"]) == 45
    lines = (run.folder / "results.jsonl").read_text(encoding="utf-8").splitlines()
    with (run.folder / "results.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["topic"], row["cause"] or None) for row in csv.DictReader(file)]
    assert rows == [(each["topic"], each["cause"]) for each in map(json.loads, lines)]


def test_each_quote_stands_at_its_place(run):
    quotes = [q for group in (*run.summary.causes, *run.summary.topics) for q in group.quotes]
    assert quotes
    for each in quotes:
        assert run.get(each.id)[0].turns[each.turn].text[each.start : each.end] == each.quote


def test_the_first_screen_leads_from_a_cause_to_its_transcripts(run, page):
    page.goto((run.folder / "report.html").as_uri())
    link = page.locator(".answers").get_by_text(AWAY)
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.locator("#table tbody tr")).to_have_count(15)
    page.locator("#causes .quotes a").first.click()
    expect(page.locator("#case .talk")).to_be_visible()


def test_a_summary_quotes_nobody(run):
    text = run.write_selection(summary_only=True).read_text(encoding="utf-8")
    assert AWAY in text
    for said in chain(*MATTERS.values(), *WAYS.values()):
        assert said.split(".")[0].split("?")[0] not in text


def test_groups_keep_their_names_and_a_new_one_is_marked(tmp_path):
    run = scored(tmp_path, chats(("good", "away"), ("parcel", "bill")))
    before = {report.id: (report.topic, report.cause) for report in run.reports()}
    assert not any(group.new for group in (*run.summary.topics, *run.summary.causes))
    run = scored(tmp_path, chats(("good", "rude"), ("password",)), append=True)
    after = {report.id: (report.topic, report.cause) for report in run.reports()}
    assert before.items() <= after.items()
    assert {group.name: group.new for group in run.summary.causes} == {AWAY: False, RUDE: True}
    fresh = {topic for id, (topic, _) in after.items() if id.startswith("password")}
    assert {group.name for group in run.summary.topics if group.new} == fresh


def test_a_forgotten_transcript_names_no_topic(tmp_path):
    run = scored(tmp_path)
    name = run.summary.topics[0].name
    run.forget([t.id for t, _ in run.records() if name in t.turns[0].text])
    assert not [path.name for path in tmp_path.iterdir() if name.encode() in path.read_bytes()]
    assert all(any(t.name in said for said in MATTERS.values()) for t in run.summary.topics)


def test_compare_says_which_causes_grew_and_shrank(tmp_path):
    def side(name, way):
        questions = chain(*MATTERS.values())
        return scored(tmp_path / name, [chat(str(n), q, way) for n, q in enumerate(questions)])

    found = evalkit.compare(side("old", "away"), side("new", "rude"), out=tmp_path / "both")
    causes = {each.name: each.conclusion for each in found.comparisons[0].causes}
    assert causes == {AWAY: "less", RUDE: "more"}
    assert AWAY in (tmp_path / "both" / "comparison.html").read_text(encoding="utf-8")


REASONS = {
    "deadline": [
        "The agent stated a wrong deadline.",
        "The agent gave an incorrect deadline to the customer.",
        "The deadline that the agent named is wrong.",
    ],
    "identity": [
        "The agent never verified the customer's identity.",
        "The identity of the customer was not checked.",
        "The agent skipped the identity verification.",
    ],
}


class Reasoning:
    name = "reasoning"

    async def judge(self, case):
        about, said = case.transcript.metadata, case.transcript.turns[1].text
        return {"right": Judgement(1, 0.9, [Quote(1, said)], about["reason"])}


def test_failures_of_one_question_are_split_by_the_judges_reasoning(tmp_path):
    given = [
        chat(f"{kind}-{n}", question, "good", kind=kind, reason=reasons[n % 3])
        for kind, reasons in REASONS.items()
        for n, question in enumerate(MATTERS["parcel"] + MATTERS["bill"])
    ]
    rubric = evalkit.Rubric(name="r", dimensions=[{"name": "right", "question": "Was it right?"}])
    run = evalkit.explain(scored(tmp_path, given, rubric=rubric, judge=Reasoning()))
    found = {(report.metadata["kind"], report.cause + ".") for report in run.reports()}
    assert len(found) == 2
    assert all(cause in REASONS[kind] for kind, cause in found)


def test_one_misread_sentence_does_not_name_a_whole_cause():
    vector = packed(np.ones(768, np.float32))
    about = {"kind": "cause", "check": "dimension:compliance", "vector": vector}
    about["reasoning"] = "The agent misleads about the fee."
    signs = [Sign("", str(n), way="dimension:compliance", **about) for n in range(9)]
    signs.append(Sign("", "odd", way="way:rude", sure=0.6, **about))
    found = sort_causes([], signs, Blamer(evalkit.load_rubric("support")))
    assert {group.key: group.name for group in found}[signs[0].group_key].startswith("The agent")


def test_a_cause_that_begins_later_is_told_from_the_earlier_one(tmp_path):
    rubric = evalkit.Rubric(name="r", dimensions=[{"name": "right", "question": "Was it right?"}])
    reasons = {**REASONS, "price": ["The agent quoted a price that is too high."] * 3}
    for kinds in (["deadline", "identity"], ["price"]):
        given = [
            chat(f"{kind}-{n}", question, "good", kind=kind, reason=reasons[kind][n % 3])
            for kind in kinds
            for n, question in enumerate(MATTERS["parcel"])
        ]
        run = scored(tmp_path, given, rubric=rubric, judge=Reasoning(), append=True)
    assert [c.name for c in run.summary.causes if c.new] == [reasons["price"][0].rstrip(".")]


@pytest.mark.parametrize("name", ["rule", "clause", "rude"])
def test_a_rule_may_have_any_name(tmp_path, name):
    rule = {"name": name, "check": "forbids", "phrases": ["hotline"], "severity": "critical"}
    rubric = evalkit.Rubric(name="r", rules=[rule])
    run = scored(tmp_path, chats(("away",), ("bill",)), rubric=rubric, judge="none")
    (cause,) = run.summary.causes
    assert cause.name == f"Broke the rule “{name}”"
    assert cause.quotes[0].quote == "Please call our hotline."


def test_a_model_names_each_group_in_one_call_and_only_once(tmp_path):
    run = scored(tmp_path)

    def name(call):
        away = "hotline" in call.last and "fault" not in call.last
        return {"name": "Hotline <b>" if away else "Other", "fix": "Answer in the chat."}

    with FakeLLM(name) as server:
        for _ in range(2):
            evalkit.explain(run, server.model, api_base=server.url)
        assert len(server.calls) == len(run.summary.causes) + len(run.summary.topics)
    cause = next(each for each in run.summary.causes if each.key == "way:redirects")
    assert cause.name.startswith("Hotline <b>")
    assert cause.fix == "Answer in the chat."
    assert "Hotline <b>" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_summary_shows_what_a_model_wrote_only_on_request(tmp_path):
    with FakeLLM(lambda call: {"name": "Mrs Okonjo's case", "fix": "Ring Tadeusz."}) as server:
        run = evalkit.explain(scored(tmp_path), server.model, api_base=server.url)
    text = run.write_selection(summary_only=True).read_text(encoding="utf-8")
    assert (AWAY in text, "Okonjo" in text, "Tadeusz" in text) == (True, False, False)
    for kind in ("cause", "topic"):
        text = run.write_selection(summary_only=True, groups=[kind]).read_text(encoding="utf-8")
        assert ("Okonjo" in text, "Tadeusz" in text) == (True, True)


def test_scoring_again_under_another_rubric_keeps_the_topics(tmp_path):
    before = [report.topic for report in scored(tmp_path).reports()]
    again = scored(tmp_path, judge="none")
    assert [report.topic for report in again.reports()] == before
    assert not any(topic.new for topic in again.summary.topics)


@pytest.mark.parametrize("name", ["support", "rag", "helpdesk", "tau-airline"])
def test_each_built_in_rule_is_a_cause_with_a_name_in_every_language(name):
    rubric = evalkit.load_rubric(name)
    blamer = Blamer(rubric)
    for rule in rubric.rules:
        failed = RuleResult(name=rule.name, status="failed", severity="critical")
        key = blamer._key_of(failed)
        names = {blamer.name(key, Words(language)) for language in ("en", "de", "zh")}
        assert len(names) == 3
        assert not any(f"{rule.name}”" in each for each in names)


def test_an_agent_who_gives_their_name_has_not_handed_over(tmp_path):
    def cause(last):
        said = ["Guten Tag, hier ist Nina Roth. Das tut mir leid.", last]
        turns = [
            {"role": "customer", "text": "Mein Paket ist nicht angekommen."},
            *({"role": "agent", "text": text} for text in said),
            {"role": "customer", "text": "Das Problem besteht immer noch."},
        ]
        return next(scored(tmp_path, [{"id": "1", "turns": turns}]).reports()).cause

    handed_over = "Handed over, and the matter stayed open"
    assert cause("Ich leite Sie an die Fachabteilung weiter.") == handed_over
    assert cause("Da kann ich nichts machen, warten Sie einfach ab.") not in (handed_over, None)


def test_forget_takes_what_a_model_wrote_on_the_transcripts_groups(tmp_path):
    run = scored(tmp_path)
    with FakeLLM(lambda _: {"name": "Mrs Berg again", "fix": "Call Mrs Berg."}) as server:
        evalkit.explain(run, server.model, api_base=server.url)
    gone = next(report for report in run.reports() if report.cause)
    own = {gone.groups[kind].key for kind in ("topic", "cause")}

    run.forget(gone.id)

    groups = [*run.summary.topics, *run.summary.causes]
    assert own <= {each.key for each in groups if each.name}
    assert all(("Berg" in f"{each.name} {each.fix}") != (each.key in own) for each in groups)
