"""What the tests of tools and of failures share."""

import json
from pathlib import Path

import yaml

import evalkit
from tests.comparison.sides import cli
from tests.fake_llm import completion

RULES = {"rules": [{"name": "answers", "check": "requires", "phrases": "done"}]}
PROMPTS = [{"name": "a", "prompt": "A."}, {"name": "b", "prompt": "B."}]


def calling(*calls):
    """A model that makes these calls one by one, counted from the customer's last message."""

    def model(request):
        roles = [message["role"] for message in request.messages]
        made = roles[len(roles) - roles[::-1].index("user") :].count("tool")
        return completion(None, tool_calls=[calls[made]]) if made < len(calls) else "Done."

    return model


def experiment(server, *flags, rules=RULES, **fields):
    Path("rubric.yaml").write_text(yaml.safe_dump(rules))
    usual = {"rubric": "rubric.yaml", "judge": "none", "variants": PROMPTS}
    usual["cases"] = [{"id": "c", "question": "Help."}]
    written = {key: value for key, value in (usual | fields).items() if value is not None}
    Path("shop.yaml").write_text(yaml.safe_dump(written))
    on = ["--model", server.model, "--api-base", server.url] if server else []
    return cli("experiment", "shop.yaml", *on, *flags)


def transcript(id="c", variant="a"):
    return evalkit.Run(f"reports/shop/{variant}").get(id)[0]


def results(id="c", variant="a"):
    return [turn.text for turn in transcript(id, variant).turns if turn.role == "tool_result"]


def customer(text):
    return {"role": "customer", "text": text}


def agent(text):
    return {"role": "agent", "text": text}


def call(tool, result, **arguments):
    asked = {"role": "tool_call", "tool": tool, "arguments": arguments}
    return [asked, {"role": "tool_result", "tool": tool, "text": result}]


def write_log(talks):
    lines = [json.dumps({"id": id, "turns": turns}) for id, turns in talks.items()]
    Path("log.jsonl").write_text("\n".join(lines))
