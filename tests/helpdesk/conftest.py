from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from evalkit.helpdesk.referee import Referee
from evalkit.helpdesk.served import Shifts
from evalkit.helpdesk.server import application
from evalkit.helpdesk.service import Helpdesk
from evalkit.store.replies import Replies
from tests.browser import page, tab  # noqa: F401


@pytest.fixture
def open_desk(tmp_path):
    """Starts a helpdesk on `tmp_path`/shifts.db, given the arguments of its `Referee`."""
    with ExitStack() as stack:

        def start(*referee, **keywords):
            shifts = stack.enter_context(Shifts(tmp_path / "shifts.db"))
            helpdesk = Helpdesk(shifts, Referee(*referee, cache=Replies(shifts), **keywords))
            return stack.enter_context(TestClient(application(helpdesk)))

        yield start


@pytest.fixture
def http(open_desk):
    return open_desk()
