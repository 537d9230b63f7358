"""How often the rubric `tau-airline` agrees with the rewards of tau-bench and tau2-bench.

Usage: python benchmarks/tau_rules.py DATA/tau-bench/gpt-4o-airline.json DATA/tau2/*.json
"""

import argparse
import time
from pathlib import Path

import evalkit


def measure(path: Path, show_failures: bool) -> None:
    inspector = evalkit.QualityInspector("tau-airline", judge="none")
    agreed = total = passed = 0
    seconds = 0.0
    for transcript in evalkit.read(path):
        solved = transcript.metadata.pop("reward") == 1  # so that no rule can see it
        started = time.process_time()
        report = inspector.inspect(transcript)
        seconds += time.process_time() - started
        agrees = report.verdict == ("pass" if solved else "fail")
        total, agreed, passed = total + 1, agreed + agrees, passed + (report.verdict == "pass")
        if not agrees or (show_failures and not solved):
            reasons = "; ".join(rule.message for rule in report.rules if rule.message)
            print(f"  {report.id}: {report.verdict}, reward {int(solved)}. {reasons}")
    cpu = f"{1000 * seconds / total:.1f} ms of CPU each"
    print(f"{path.name}: agrees on {agreed} of {total}; {passed} pass; {cpu}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--failures", action="store_true", help="print why each run failed")
    arguments = parser.parse_args()
    for file in arguments.files:
        measure(file, arguments.failures)
