"""How often the helpdesk's referee is right about answers in a clerk's own words.

Usage: python -m benchmarks.referee tests/cases/helpdesk-answers.jsonl [--judge MODEL]
"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from evalkit.helpdesk.referee import Referee
from evalkit.options import Connection
from tests.helpdesk.answers import answered, outcome, rows


async def measure(path: Path, referee: Referee) -> None:
    cases = rows(path)
    shifts = [answered(case, wording=number % 3) for number, case in enumerate(cases)]
    found = [outcome(points) for points in await asyncio.gather(*map(referee.check, shifts))]
    wrong = [(case, got) for case, got in zip(cases, found, strict=True) if got != case["expect"]]
    for case, got in wrong:
        print(f"  {got}, not {case['expect']} ({case['topic']}, {case['value']}): {case['answer']}")
    missed, kinds = Counter(c["expect"] for c, _ in wrong), Counter(c["expect"] for c in cases)
    parts = ", ".join(f"{kind} {count - missed[kind]} of {count}" for kind, count in kinds.items())
    print(f"{path.name}: right on {len(cases) - len(wrong)} of {len(cases)}; {parts}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--judge", help="the model for the sixth check, in place of the stand-in")
    parser.add_argument("--api-base")
    arguments = parser.parse_args()
    for file in arguments.files:
        connection = Connection(api_base=arguments.api_base)
        asyncio.run(measure(file, Referee(arguments.judge, connection)))
