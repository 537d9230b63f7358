"""The other tools' side of peers.py. Each runs under its own Python, which has no evalkit."""

import asyncio
import json
import os
import sys
from pathlib import Path


def lines(path):
    return map(json.loads, path.read_text().splitlines())


def chats(folder):
    return [
        "\n".join(f"{turn['role']}: {turn['text']}" for turn in record["turns"])
        for record in lines(folder / "in.jsonl")
    ]


def questions(folder):
    return json.loads((folder / "questions.json").read_text())


async def bare_litellm(folder, url, concurrency):
    """The very calls that evalkit made, with nothing done to the replies but to parse them."""
    import litellm

    bodies = lines(folder / "calls.jsonl")

    async def lane():
        for body in bodies:
            body["model"] = f"openai/{body['model']}"
            reply = await litellm.acompletion(**body, api_base=url, max_retries=0)
            json.loads(reply.choices[0].message.content)

    await asyncio.gather(*(lane() for _ in range(concurrency)))


async def phoenix(folder, url, concurrency):
    import pandas as pd
    from phoenix.evals import LLM, async_evaluate_dataframe, create_classifier

    llm = LLM(provider="openai", model="fake", base_url=url, initial_per_second_request_rate=1e6)
    choices = {str(level): level for level in range(1, 6)}
    judges = [
        create_classifier(name, question + "\n\n{chat}", llm, choices)
        for name, question in questions(folder).items()
    ]
    table = pd.DataFrame({"chat": chats(folder)})
    scored = await async_evaluate_dataframe(table, judges, concurrency, hide_tqdm_bar=True)
    assert all(scored[f"{judge.name}_score"].notna().all() for judge in judges)


async def pydantic_evals(folder, url, concurrency):
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import LLMJudge

    async def unchanged(chat):
        return chat

    model = OpenAIChatModel("fake", provider=OpenAIProvider(base_url=url))
    judges = [
        LLMJudge(question, model=model, score={"evaluation_name": name}, assertion=False)
        for name, question in questions(folder).items()
    ]
    cases = [Case(inputs=chat) for chat in chats(folder)]
    dataset = Dataset(name="chats", cases=cases, evaluators=judges)
    report = await dataset.evaluate(unchanged, max_concurrency=concurrency, progress=False)
    assert all(len(case.scores) == len(judges) for case in report.cases)


if __name__ == "__main__":
    os.environ |= {
        "OPENAI_API_KEY": "none",
        "LITELLM_OFFLINE_MODE": "true",
        "LITELLM_MODE": "PRODUCTION",
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "LOGFIRE_SEND_TO_LOGFIRE": "false",
        "OTEL_SDK_DISABLED": "true",
    }
    loops = {"litellm": bare_litellm, "phoenix": phoenix, "pydantic-evals": pydantic_evals}
    tool, folder, url, concurrency = sys.argv[1:]
    asyncio.run(loops[tool](Path(folder), url, int(concurrency)))
