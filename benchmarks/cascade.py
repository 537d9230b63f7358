"""A cascade from the local judge to an LLM: agreement with people against the share of LLM calls.

    python -m benchmarks.cascade DATA/stc3 --model MODEL --api-base URL --cache replies.db

The dialogues and the dimension are those of `benchmarks.llm_judge`, whose cache it can share.
Agreement is the chance that a rater drawn at random comes to the same pass or fail.

On a slow server, `--stop-after-score` ends each new reply once the score is written. The prompt is
the same and the score comes first, so the scores are those of whole replies, without their quotes.
"""

import asyncio
import re
from statistics import mean, stdev

from benchmarks.llm_judge import (
    Listening,
    arguments,
    judge_all,
    ratings,
    sample,
    solution_rubric,
    spearman,
)
from evalkit import QualityInspector
from evalkit.llm import stored
from evalkit.llm.address import Address
from evalkit.llm.messages import Reply, Token
from evalkit.llm.parameters import ALTERNATIVES
from evalkit.store.replies import Replies, open_cache


class StoppingEarly(Listening):
    def __init__(self, options, cache):
        super().__init__(options, cache)
        self.replies = Replies(cache)

    async def ask(self, model, request, parse):
        key = stored.key_of(Address(model, self.connection.api_base), request)
        if self.replies.peek(key):
            return await super().ask(model, request, parse)
        if not self.replies.peek(f"{key}-score"):
            reply = await self.up_to_the_score(model, request)
            self.replies.put(f"{key}-score", stored.encode(reply, {}), request.subjects)
        return parse(stored.decode(self.replies.peek(f"{key}-score")))

    async def up_to_the_score(self, model, request):
        import openai

        schema = {"name": "reply", "strict": True, "schema": request.schema}
        async with openai.AsyncOpenAI(base_url=self.connection.api_base, api_key="none") as api:
            answer = await api.chat.completions.create(
                model=model.removeprefix("openai/"),
                messages=request.messages,
                temperature=request.temperature,
                response_format={"type": "json_schema", "json_schema": schema},
                logprobs=True,
                top_logprobs=ALTERNATIVES,
                max_tokens=16,
                timeout=1800,
            )
        tokens = []
        for each in answer.choices[0].logprobs.content:
            tokens.append(Token(each.token, {t.token: t.logprob for t in each.top_logprobs}))
            if re.search(r'"score"\s*:\s*(\d|null)$', "".join(token.text for token in tokens)):
                break
        tokens.append(Token(', "confidence": 0}}', {}))
        return Reply("".join(token.text for token in tokens), tokens)


def row(name, results, people, pass_at, share):
    scored = {id_: result for id_, result in results.items() if result.status == "scored"}
    agreeing = [mean((s >= pass_at) == r.passed for s in people[id_]) for id_, r in scored.items()]
    margin = 1.96 * stdev(agreeing) / len(agreeing) ** 0.5
    ranks = spearman([r.score for r in scored.values()], [mean(people[id_]) for id_ in scored])
    print(
        f"| {name} | {share:.0%} | {mean(agreeing):.1%} ± {margin:.1%} | {ranks} | {len(scored)} |"
    )


def main():
    parser = arguments(__doc__, dialogues=150)
    parser.add_argument("--first", default="local", help="or a judge trained on other dialogues")
    parser.add_argument("--stop-after-score", action="store_true")
    options = parser.parse_args()
    dialogues, people, rubric = sample(options), ratings(options.data), solution_rubric()
    settings = {"first judge alone": {"judge": options.first}}
    for below in (0.6, 0.7, 0.8, 0.9):
        cascade = {"escalate_to": options.model, "escalate_below": below}
        settings[f"escalate below {below}"] = {"judge": options.first, **cascade}
    settings["LLM alone"] = {"judge": options.model}
    print("| judge | sent to the LLM | agreement | Spearman | scored |\n|---|---|---|---|---|")
    with open_cache(options.cache) as cache:
        for name, setting in settings.items():
            client = (StoppingEarly if options.stop_after_score else Listening)(options, cache)
            inspector = QualityInspector(
                rubric, client=client, order="score-first", logprobs=True, **setting
            )
            (results,) = asyncio.run(judge_all([inspector], dialogues, options.concurrency))
            share = mean(result.judge == options.model for result in results.values())
            row(name, results, people, rubric.dimensions[0].threshold, share)


if __name__ == "__main__":
    main()
