"""What the reports cost to write and to open: python -m benchmarks.report_size RUN

A scored run is repeated up to each size. Each copy has its letters shifted by another amount, so
that copies cannot be compressed against each other.
"""

import argparse
import itertools
import multiprocessing
import re
import resource
import shutil
import tempfile
import time
from pathlib import Path

from evalkit import Report, Run, Transcript
from evalkit.render.write import write_reports
from evalkit.summary.totals import summarise

ALPHABETS = [(ord("a"), 26), (0x4E00, 20_000)]


def copies(run):
    for copy in itertools.count():
        shift = {a + n: a + (n + copy) % size for a, size in ALPHABETS for n in range(size)}
        for transcript, report in run.records():
            transcript.id = transcript.task = report.id = report.task = f"{report.id}-{copy}"
            results = [*report.rules, *report.dimensions]
            for turn in transcript.turns:
                turn.text = turn.text.translate(shift)
            for evidence in (each for result in results for each in result.evidence):
                evidence.quote = evidence.quote.translate(shift)
                evidence.claimed = evidence.claimed.translate(shift)
            for result in report.dimensions:
                result.reasoning = result.reasoning.translate(shift)
            report.outline.summary = report.outline.summary.translate(shift)
            yield transcript, report


class Repeated:
    """The first `size` records of a file, as the reports take a run."""

    def __init__(self, setup, path, size):
        self.setup, self.folder, self.path, self.size = setup, path.parent, path, size
        self.summary = summarise((report for _, report in self.records()), setup)

    def records(self):
        with self.path.open("rb") as file:
            for line in itertools.islice(file, self.size):
                transcript, report = line.split(b"\t")
                yield Transcript.model_validate_json(transcript), Report.model_validate_json(report)

    def labels(self):
        return []


def write(source, path, size):
    """In a process of its own: CPU seconds beyond reading the records, and peak megabytes."""
    run = Repeated(Run(source).setup, path, size)
    began = time.process_time()
    for _ in run.records():
        pass
    read = time.process_time()
    write_reports(run, path.parent / str(size), language="en")
    cpu = time.process_time() - read - (read - began)
    return cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def browse(page, path):
    """How long until the table shows, a transcript opens, and a search of all text answers.

    Each is given as wall time and as the CPU time of the page's process, which a busy machine
    does not stretch.
    """
    page.goto(path.parent.as_uri())  # Starts the process for files.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def now():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return time.monotonic(), next(m["value"] for m in metrics if m["name"] == "ProcessTime")

    marks = [now()]
    page.goto(path.as_uri())
    page.wait_for_selector("#table tbody a")
    marks.append(now())
    held = re.search(r"of ([\d,]*\d)", page.text_content("#shown"))[1]
    page.click("#table tbody a")
    page.wait_for_selector(".chain")
    marks.append(now())
    page.keyboard.press("Escape")
    page.fill("#filters input", "no-such-word")
    page.wait_for_selector("#table tbody a", state="detached")
    marks.append(now())
    spans = itertools.pairwise(marks)
    return held, *(f"{b[0] - a[0]:.2f} s (CPU {b[1] - a[1]:.2f} s)" for a, b in spans)


def main():
    from playwright.sync_api import sync_playwright

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's folder")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 3000, 10_000, 100_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        path = Path(name, "records")
        with path.open("w", encoding="utf-8") as file:
            for transcript, report in itertools.islice(copies(Run(given.run)), max(given.sizes)):
                file.write(f"{transcript.model_dump_json()}\t{report.model_dump_json()}\n")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for size in given.sizes:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                cpu, peak = pool.apply(write, (given.run, path, size))
            report = Path(name, str(size), "report.html")
            held, table, case, search = browse(page, report)
            print(
                f"{size:,}: CPU {cpu:.2f} s, peak {peak:.0f} MB; report.html "
                f"{report.stat().st_size / 1e6:.2f} MB, holds {held}; table after {table}, "
                f"a transcript {case}, first search {search}",
                flush=True,
            )


if __name__ == "__main__":
    main()
