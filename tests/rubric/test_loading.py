"""Rubric files: what is read from them, and what is said about wrong ones."""

import json
import pickle
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit import Rubric, RuleEngine, load_rubric
from evalkit.rubric.loading import built_in_rubrics
from evalkit.rubric.schema import rubric_schema
from evalkit.support.errors import RubricError

ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("prompts/rubrics/*.yaml"), *ROOT.glob("examples/rubrics/*.yaml")])
RULE = "rules:\n  - name: r\n    check: forbids\n    phrases: [x]\n"
DIMENSION = "dimensions:\n  - name: tone\n    question: Polite?\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "shop.yaml").write_bytes(text.encode(encoding))
        return load_rubric(tmp_path / "shop.yaml")

    return load


def rule(**keys):
    return "rules:\n  - name: r\n" + "".join(f"    {k}: {v}\n" for k, v in keys.items())


def test_the_defaults(load):
    rubric = load(RULE + DIMENSION + "  - {name: ok, question: Ok, scale: yes-no}")
    (rule,), (tone, ok) = rubric.rules, rubric.dimensions
    assert (rubric.name, rubric.pass_mark, rubric.review_below) == ("shop", 60, 0.7)
    assert (rule.role, rule.severity) == ("agent", "major")
    assert (tone.scale, tone.threshold, tone.weight, tone.critical) == ("1-5", 3.5, 1, False)
    assert ok.threshold == 0.5


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_our_rubrics_load_travel_and_fit_the_schema(path):
    rubric = load_rubric(path)
    assert RuleEngine(rubric).names == [rule.name for rule in rubric.rules]
    assert Rubric.model_validate(rubric.model_dump(mode="json")) == rubric
    assert pickle.loads(pickle.dumps(rubric)) == rubric
    jsonschema.validate(json.loads(rubric.model_dump_json()), rubric_schema())


def test_the_published_schema_is_current():
    """If not: python -m evalkit.rubric.schema > docs/rubric.schema.json"""
    published = json.loads((ROOT / "docs" / "rubric.schema.json").read_text("utf-8"))
    assert published == rubric_schema()
    jsonschema.validate(yaml.safe_load(rule(check="requires", phrases="alone")), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(RULE + "    colour: red"), published)


def test_text_stays_as_it_was_written(load):
    words = ["no", "Yes", "off", "1.10", "007", "12:30", "2024-05-20", "TRUE", "1e3", "100", "null"]
    assert load(RULE.replace("[x]", f"[{', '.join(words)}]")).rules[0].phrases == words


def test_yes_and_no_where_they_are_meant(load):
    (tone,) = load(
        DIMENSION + "    scale: Yes/No\n    critical: yes\n    levels: {yes: a, no: b}"
    ).dimensions
    assert (tone.scale, tone.critical, tone.levels) == ("yes-no", True, {1: "a", 0: "b"})


@pytest.mark.parametrize(("written", "ends"), [("0–10", (0, 10)), ("-2 to 2", (-2, 2))])
def test_scales(load, written, ends):
    (tone,) = load(f"{DIMENSION}    scale: {written}").dimensions
    assert (tone.low, tone.high) == ends


@pytest.mark.parametrize(
    ("encoding", "phrase"),
    [
        ("utf-8-sig", "Grüße 保证"),
        ("utf-16", "保证"),
        ("cp1252", "Grüße"),
        ("gb18030", "我保证退款"),
    ],
)
def test_files_as_windows_saves_them(load, tmp_path, encoding, phrase):
    (tmp_path / "policy.md").write_bytes(phrase.encode(encoding))
    text = "policy: policy.md\n" + RULE.replace("[x]", f"[{phrase}]")
    rubric = load(text.replace("\n", "\r\n"), encoding)
    assert (rubric.rules[0].phrases, rubric.policy_text) == ([phrase], phrase)


def test_json_with_tabs_and_escapes(load):
    data = {"$schema": "x", "rules": [{"name": "r", "check": "forbids", "phrases": ["😀", "a/b"]}]}
    assert load("// mine\n" + json.dumps(data, indent="\t")).rules[0].phrases == ["😀", "a/b"]


def test_anchors_merges_and_pasted_spaces(load):
    text = RULE.replace("- name", "- &base\n    name") + "  - {<<: *base, name: s}\n"
    rubric = load("```yaml\nname:\xa0shop\n" + text.replace("  ", "\xa0\xa0") + "```\n")
    assert [(rule.name, rule.phrases) for rule in rubric.rules] == [("r", ["x"]), ("s", ["x"])]


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefg", "bcdefgh", strict=True)
)
WRONG = [
    (RULE + "    severty: minor", 5, "rules[r].severty: unknown key; did you mean severity?"),
    (RULE + "    severity: Major", 5, "did you mean major?"),
    (RULE + "    role: bot", 5, "use one of customer, agent"),
    (RULE + "    phrases: [y]", 5, "already given on line 4"),
    (RULE + "    dimension: ton\n" + DIMENSION, 5, "did you mean tone?"),
    (RULE + RULE[7:], 5, "two rules are named 'r'"),
    (RULE + "    when: {event: complain}", 5, "did you mean complaint?"),
    (RULE + "    when:\n      not: {evnt: refund}", 6, "did you mean event?"),
    (RULE + "    when: {}", 5, "the condition is empty"),
    (RULE + "    when: {judged: tone}\n" + DIMENSION, 5, "give it scale: yes-no"),
    (DIMENSION + "    scale: yes-no\n    when: {judged: tone}", 5, "tone waits on tone"),
    (rule(check="forbid", phrases="x"), 3, "did you mean forbids?"),
    (rule(phrases="x"), 2, "check is missing"),
    (rule(check="forbids"), 2, "add phrases or patterns"),
    (rule(check="forbids", phrases="[a, '']"), 4, "a phrase is empty"),
    (rule(check="forbids", phrases="[Note: x]"), 4, "in quotes"),
    (rule(check="forbids", phrases="[“I promise”]"), 4, "curly quotes"),
    (rule(check="forbids", patterns="'(a'"), 4, "no regular expression"),
    (rule(check="forbids", patterns="'(a{1000}){1000}'"), 4, "repeats too much"),
    (rule(check="forbids", patterns=r'"\bx"'), 4, "use single quotes"),
    (rule(check="forbids", patterns=r'"\d+"'), 4, "single quotes"),
    (rule(check="states_value", value="{from: expectd.x}"), 4, "did you mean expected?"),
    (rule(check="states_value", value="{form: expected.x}"), 4, "did you mean from?"),
    (rule(check="states_value", value="{a: 1}"), 4, "write {from: path}"),
    (rule(check="state", path="tickets"), 4, "start with one of"),
    (rule(check="state", path="state.n > 3"), 4, "write numbers as `3`"),
    (rule(check="state", path="state.ok == true"), 4, "backticks"),
    (rule(check="state", path="len(state.x)"), 4, "no function len()"),
    (rule(check="state", path="state.x", equals="null"), 5, "== `null`"),
    (rule(check="state", path="state.x", equals="{form: expected.x}"), 5, "did you mean from?"),
    (rule(check="limit", of="turns"), 2, "add max or min"),
    (rule(check="each_call", tools="a", **{"assert": "booking.x"}), 5, "reads 'booking'"),
    (rule(check="json_schema", schema="{type: text}"), 4, "no JSON Schema"),
    (rule(check="json_schema", schema="{$ref: other.json}"), 4, "nothing is fetched"),
    (rule(check="tool_calls", expected="[{nmae: a}]"), 4, "name"),
    (DIMENSION.replace("question", "questoin"), 3, "did you mean question?"),
    (DIMENSION.replace("Polite?", "null"), 3, "the value is empty"),
    (DIMENSION + "    scale: 5-1", 4, "from low to high"),
    (DIMENSION + "    scale: 5", 4, "such as 1-5"),
    (DIMENSION + "    pass_at: 70", 4, "from 1 to 5"),
    (DIMENSION + "    weight: 0,5", 4, "write 0.5"),
    (DIMENSION + "    weight: .nan", 4, "a number"),
    (DIMENSION + "    levels:\n      7: Great", 5, "not on the scale 1-5"),
    (DIMENSION + "    sees: [answer]", 4, "expected.answer"),
    (DIMENSION + "\tweight: 2", 4, "not tabs"),
    (DIMENSION + "    weight：2\n    critical: true", 4, "plain colon"),
    (DIMENSION.replace("Polite?", "Note: polite?"), 3, "put the value in quotes"),
    (RULE.replace("[x]", "[x") + DIMENSION, 4, "close each bracket"),
    ("review_below: 70\n" + RULE, 1, "less than or equal to 1"),
    ("format: 2\n" + RULE, 1, "upgrade evalkit"),
    (RULE + "policy: missing.md", 5, "missing.md"),
    (RULE + "---\nname: b", 6, "second document"),
    ("- a\n- b", 1, "keys with values"),
    ("name: !!python/name:os.getcwd", 1, "tags are not read"),
    ("name: x\nrules: \x07", 2, "control character"),
    ("rules: &a [*a]", 1, "holds itself"),
    ("rules: " + "[" * 10_000, 1, "nested over 50 deep"),
    (BOMB, 6, "over 100,000 values"),
]


@pytest.mark.parametrize(("text", "line", "fix"), WRONG, ids=[row[2] for row in WRONG])
def test_a_wrong_rubric_gives_line_cause_and_fix(load, text, line, fix):
    with pytest.raises(RubricError) as raised:
        load(text)
    (message,) = str(raised.value).splitlines()
    assert f"shop.yaml, line {line}: " in message
    assert fix in message


def test_all_problems_come_at_once(load):
    text = (
        RULE + "    severity: high\n    dimension: x\n" + DIMENSION + "    scale: 5\npolicy: no.md"
    )
    with pytest.raises(RubricError) as raised:
        load(text)
    lines = [line.split("line ")[1].split(":")[0] for line in str(raised.value).splitlines()]
    assert lines == ["5", "6", "10", "11"]


def test_a_rubric_that_checks_nothing_gets_a_warning(load, caplog):
    load("name: empty")
    assert "no rules and no dimensions" in caplog.text


def test_names():
    assert {"support", "tau-airline"} <= set(built_in_rubrics())
    with pytest.raises(RubricError, match="did you mean support"):
        load_rubric("suport")


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.data())
def test_a_damaged_rubric_raises_only_our_error(tmp_path_factory, data):
    text = (ROOT / "examples" / "rubrics" / "shop.yaml").read_text("utf-8")
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 20))
    patch = data.draw(st.text("\n\t :-[]{}&*!|>'\"#?,.1a\\`", max_size=4))
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(text[:start] + patch + text[end:], "utf-8")
    try:
        message = f"loaded {RuleEngine(load_rubric(path)).names}"
    except RubricError as error:
        message = str(error)
    assert message.startswith(("loaded", f"{path}, line "))


@pytest.mark.parametrize(
    ("keys", "warned"),
    [
        ({"check": "forbids", "phrases": "Lesen Sie die AGB, selbst schuld"}, True),
        ({"check": "forbids", "phrases": "我保证、绝对"}, True),
        ({"check": "forbids_call", "tools": "refund,cancel"}, True),
        ({"check": "forbids", "phrases": "\n      selbst schuld\n      egal"}, True),
        ({"check": "forbids", "phrases": "\n      -selbst schuld"}, True),
        ({"check": "forbids", "phrases": "\n      - selbst\n        schuld"}, False),
        ({"check": "forbids", "phrases": "[我保证，绝对]"}, True),
        ({"check": "forbids", "phrases": "【我保证】"}, True),
        ({"check": "requires", "phrases": "\n      - 您好，请问"}, False),
        ({"check": "forbids", "phrases": "'Nein, danke'"}, False),
        ({"check": "forbids", "phrases": "[a, b]", "message": "Rude, again"}, False),
        ({"check": "forbids", "phrases": "nur 4,95 Euro"}, False),
    ],
)
def test_a_list_without_its_brackets_gets_a_warning(load, caplog, keys, warned):
    load(rule(**keys))
    assert ("line 4" in caplog.text and "is one item" in caplog.text) == warned


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("pass_mark: 0.8\n" + RULE, "line 1: pass_mark is 0.8 of 100 points; did you mean 80?"),
        (rule(check="forbids", phrases="[Passw*]"), "write patterns: ['(?i)Passw']"),
        (rule(check="forbids", patterns="[/sorry/i]"), "write '(?i)sorry'"),
        (rule(check="states_value", value="expected.range"), "write {from: expected.range}"),
        (rule(check="states_value", value="${expected.range}"), "write {from: expected.range}"),
    ],
)
def test_a_slip_that_switches_a_check_off_gets_a_warning(load, caplog, text, warning):
    load(text)
    assert warning in caplog.text


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_projects_rubrics_have_no_slips(path, caplog):
    load_rubric(path)
    assert not caplog.messages


@pytest.mark.parametrize(("yes", "no"), [("Ja", "Nein"), ("是", "否")])
def test_yes_and_no_in_other_languages(load, yes, no):
    (tone,) = load(
        f"{DIMENSION}    scale: {yes}/{no}\n    levels: {{{yes}: a, {no}: b}}"
    ).dimensions
    assert (tone.scale, tone.levels) == ("yes-no", {1: "a", 0: "b"})
