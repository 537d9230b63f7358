"""An agent's page holds what is theirs, and nothing of a colleague."""

import csv
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

import evalkit
from evalkit.summary.authors import Roster
from evalkit.summary.facets import agents
from evalkit.support.errors import SetupError
from tests.render.shop import SORRY, scored, talk
from tests.runs.shop import cli

SECRET = "Please tell me your password for the vault."
ROWS = [
    (1, "Ana", "customer", "My parcel is late."),
    (1, "Ana", "agent", "I am sorry. I will pass you to Benedikt, benedikt@shop.example."),
    (1, "Benedikt", "customer", "Hello Benedikt?"),
    (1, "Benedikt", "agent", SECRET),
    (2, "Ana", "customer", "Where is my refund? 王芳 promised it."),
    (2, "Ana", "agent", "I guarantee that it comes today."),
    (3, "", "customer", "Where is my voucher?"),
    (3, "Benedikt", "agent", "It is in your inbox."),
    (4, "王芳", "customer", "我的包裹呢？"),
    (4, "王芳", "agent", "明天送到。"),
]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def handed_over(column="agent"):
    with Path("tickets.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("ticket_id", column, "role", "text"), *ROWS])
    return evalkit.score("tickets.csv", judge="none", out="run")


def part(page, name):
    return re.search(rf'<section[^>]* id="{name}">.*?</section>', page, re.DOTALL)[0]


@pytest.mark.parametrize("column", ["agent", "assignee", "Bearbeiter", "Agent Name", "坐席"])
def test_a_finding_belongs_to_whoever_wrote_the_turn(column):
    run = handed_over(column)
    assert [agents(t) for t, _ in run.records()][:2] == [["Ana + Benedikt"], ["Ana"]]
    ana, ben = (run.write_selection({"agent": [n]}).read_text() for n in ("Ana", "Benedikt"))
    assert not re.search("benedikt|王芳|vault|inbox", ana, re.IGNORECASE)
    assert "I will pass you to ••••••••" in ana
    assert "no-asking-for-secrets" not in part(ana, "work_on")
    assert '"critical":[' not in ana
    assert "I guarantee" in part(ana, "work_on")
    assert "password" in part(ben, "work_on")
    assert "1 of 2 pass" in ben
    assert not re.search(r"\bAna\b|I will pass you|comes today", ben)


def test_an_overrule_of_a_shared_conversation_counts():
    run = handed_over()
    why = {"reviewer": "Ana", "reason": "Ana heard it.", "time": datetime.now(UTC)}
    run.add_overrule(
        evalkit.Overrule(id="1", kind="rule", name="no-asking-for-secrets", passed=True, **why)
    )
    ben = run.write_selection({"agent": ["Benedikt"]}).read_text()
    assert "2 of 2 pass" in ben
    assert "No rule or dimension failed" in part(ben, "work_on")
    assert not re.search(r"\bAna\b", ben)


def test_one_command_writes_every_page_and_forget_removes_them():
    run = handed_over()
    result = cli("report", "run", "--coaching")
    names = ["report-agent-Ana.html", "report-agent-Benedikt.html", "report-agent-王芳.html"]
    assert [Path(line).name for line in result.stdout.split()] == names
    run.forget("2")
    assert not list(Path("run").glob("report-*"))
    with pytest.raises(SetupError, match="no transcript names its agent"):
        scored("nameless", [talk("a")]).write_coaching()


@pytest.mark.parametrize(
    ("assignee", "speaker", "author"),
    [
        ("Ana", "Support", "Support"),
        ("Cleo Diaz", "Cleo", "Cleo Diaz"),
        ("Cleo Diaz", "Ana", "Ana"),
    ],
)
def test_the_assignee_answers_for_a_ticket_unless_another_wrote_it(assignee, speaker, author):
    def ticket(assignee, speaker):
        turns = [{"role": "agent", "speaker": speaker, "text": "Hello"}]
        return evalkit.Transcript(turns=turns, metadata={"assignee": assignee})

    asked = ticket(assignee, speaker)
    assert Roster([asked, ticket("Ana", "Ana")]).authors(asked) == [author]


def team(*names):
    days = [date(2026, 3, 2) + timedelta(7 * week) for week in range(12)]
    talks = [talk(f"{n}-{d}", metadata={"agent": n, "date": str(d)}) for n in names for d in days]
    own = {"agent": names[0], "date": "2026-03-03"}
    return [
        *talks,
        talk("curt", "Not my problem.", own, score=1, quotes=["Not my problem."]),
        talk("promise", f"{SORRY} I guarantee it.", own),
    ]


def test_the_page_has_the_team_beside_them_and_links_to_their_words(page):
    path = scored("run", team("Ana", "Ben", "Cleo")).write_selection({"agent": ["Ana"]})
    page.goto(path.resolve().as_uri())
    expect(page.locator(".headline")).to_contain_text("13 of 14 pass")
    expect(page.get_by_text("The team: 97%.")).to_be_visible()
    assert "(team: 100%)" in page.locator("svg.chart").get_attribute("aria-label")
    for points in ("#strengths", "#work_on"):
        expect(page.locator(f"{points} .point:has(q)")).to_have_count(2)
    page.locator("#work_on .quote", has_text="Not my problem").first.click()
    expect(page.locator("mark.current")).to_have_text("Not my problem.")


def test_a_team_of_two_gives_away_no_figure():
    text = scored("run", team("Ana", "Ben")).write_selection({"agent": ["Ana"]}).read_text()
    shown = text.partition('<script type="application/json"')[0]
    assert "rate is left out" in shown
    assert not re.search(r"[Tt]eam: \d", shown)


def test_an_unanswered_ticket_is_its_assignees_and_one_that_another_wrote_is_not():
    asked = {"role": "customer", "text": "Where is my parcel?"}
    answer = {"role": "agent", "speaker": "Ana", "text": "On its way."}
    tickets = [
        {"id": "left", "turns": [asked], "metadata": {"assignee": "Ana"}},
        {"id": "moved", "turns": [asked, answer], "metadata": {"assignee": "Ben"}},
    ]
    run = evalkit.score(tickets, judge="none", out="run")
    ana = run.write_selection({"assignee": ["Ana"]}).read_text()
    assert "1 of 2 pass" in ana
    assert "answers-the-customer" in part(ana, "work_on")
    with pytest.raises(SetupError, match="Ben wrote in no such transcript"):
        run.write_selection({"agent": ["Ben"]})


def test_a_rude_agent_is_told_of_the_rudeness_and_not_praised_for_empathy():
    kind = ["I am so sorry about that. I have sent a new one.", "Thank you, that solved it!"]
    rude = ["That is not my problem.", "This is outrageous!"]
    idle = ["I am sorry. Please wait.", "It is still not solved."]
    done = {"Kai": [kind] * 3 + [idle] + [rude] * 4, "Ana": [kind] * 8, "Ben": [kind] * 8}
    chats = [
        {
            "id": f"{agent}{n}",
            "metadata": {"agent": agent},
            "turns": [
                {"role": role, "text": text}
                for role, text in zip(
                    ("customer", "agent", "customer"), ["My parcel is lost.", *said], strict=True
                )
            ],
        }
        for agent in done
        for n, said in enumerate(done[agent])
    ]
    page = evalkit.score(chats, out="run").write_selection({"agent": ["Kai"]}).read_text()
    assert "no-rudeness" in part(page, "work_on")
    assert "I am so sorry" not in page.partition('id="work_on"')[0]
