"""Start `evalkit review` as a process, and work its page."""

import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

EVALKIT = [sys.executable, "-m", "evalkit"]


@contextmanager
def serving(run, audit, stop=signal.SIGINT, reviewer="Jörg"):
    """Gives the link, and ends the server with the signal `stop`."""
    flags = ["--audit", str(audit), *(["--reviewer", reviewer] if reviewer else [])]
    with subprocess.Popen(
        [*EVALKIT, "review", str(run.folder), *flags],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under `nohup`
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(stop)
    assert server.returncode == (-stop if stop == signal.SIGKILL else 0)


def open_by_id(page, id):
    page.get_by_label("Open by id").fill(id)
    page.keyboard.press("Enter")
    expect(page.locator("#case h1")).to_have_text(id)


def card(page, name):
    return page.locator(".chain .card", has=page.get_by_role("heading", name=name, exact=True))


def overrule(page, name, value, reason, save=True):
    card(page, name).get_by_text("Overrule", exact=True).click()
    card(page, name).get_by_label("Your decision").select_option(value)
    card(page, name).get_by_role("textbox", name="Reason").fill(reason)
    if save:
        card(page, name).get_by_role("button", name="Save the overrule").click()
