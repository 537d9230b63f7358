"""A batch against a server that fails: python -m benchmarks.batch.faults"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.batch.common import measure, number_in, results, score_command, write_transcripts
from tests.fake_llm import FakeLLM, error, flaky, verdict

INVENTED = "We will pay you a thousand euros for your trouble."


def true_score(number):
    return 1 + number % 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    invented = set()

    def invent(call):
        invented.add(f"t{number_in(call)}")
        return verdict(call, true_score(number_in(call)), quote=INVENTED)

    handler = flaky(
        lambda call: verdict(call, true_score(number_in(call))),
        (0.10, error(429, "Rate limit reached.", retry_after=1)),
        (0.05, error(500)),
        (0.05, "On the whole the agent did well, I would say a 4."),
        (0.05, lambda call: verdict(call, 9)),
        (0.05, invent),
        seed=arguments.seed,
    )
    with tempfile.TemporaryDirectory() as name, FakeLLM(handler, latency=0.02) as server:
        folder = Path(name)
        transcripts = write_transcripts(folder / "in.jsonl", arguments.transcripts)
        took = measure(score_command(transcripts, folder / "run", server), expected=(0, 3))
        reports = results(folder / "run")

    scored = [r for r in reports if all(d["status"] == "scored" for d in r["dimensions"])]
    wrong = [
        report
        for report in reports
        for dimension in report["dimensions"]
        if dimension["raw_score"] not in (None, true_score(int(report["id"][1:])))
    ]
    flagged = {
        report["id"]
        for report in scored
        if report["needs_review"]
        and all(d["hallucination_check"] == "failed" for d in report["dimensions"])
    }
    print(f"scored: {len(scored)} of {arguments.transcripts}, in {server.count} calls")
    print(f"wrong scores: {len(wrong)}")
    print(f"invented quotes flagged: {len(invented & flagged)} of {len(invented)}")
    print(f"true quotes flagged: {len(flagged - invented)}")
    print(f"wall time: {took.wall:.0f} s")


if __name__ == "__main__":
    main()
