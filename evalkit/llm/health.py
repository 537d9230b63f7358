"""Whether an endpoint is worth calling. What one call finds out, the others need not."""

from time import monotonic
from typing import NoReturn

from evalkit.llm.faults import Fault, Kind
from evalkit.support.errors import SetupError, Unreachable

WITNESSES = 5
"""So many requests must fail with no answer between them. Fewer may be at fault themselves."""
PATIENCE = {"no connection": 2.0, "never answered": 10.0, "outage": 30.0, "throttled": 180.0}
"""Seconds without an answer after which an endpoint is given up."""
REST = 60.0
"""Seconds until an endpoint that was given up is tried again. It doubles each time."""
SETUP_REST = 2.0
"""Long enough to stop a run, and over by the time that someone has mended a key."""


class Health:
    """One endpoint's record."""

    def __init__(self, name: str) -> None:
        self.answered = False
        self._name = name
        self._witnesses = 0
        self._failing_since: float | None = None
        self._answered_at = 0.0
        self._stop: tuple[type[Unreachable | SetupError], str] | None = None
        self._stopped_until = 0.0
        self._rest = REST

    def check(self) -> None:
        """Raise what stopped the endpoint, if it is stopped."""
        if self._stop:
            if monotonic() < self._stopped_until:
                raise self._stop[0](self._stop[1]) from None
            self._stop, self._witnesses, self._failing_since = None, 0, None

    def succeeded(self) -> None:
        self.answered = True
        self._answered_at = monotonic()
        self._witnesses, self._failing_since, self._rest = 0, None, REST

    def failed(self, fault: Fault, first_try: bool) -> None:
        """Note a fault that may pass. Raises `Unreachable` once such faults have lasted."""
        self.check()
        self._witnesses += first_try
        if self._failing_since is None:
            self._failing_since = max(fault.started, self._answered_at)
        lasted = monotonic() - self._failing_since >= self._patience(fault)
        fluke = first_try and fault.kind is Kind.NO_CONNECTION
        if self._down(fault) and lasted and not fluke:
            self.give_up(str(fault))

    def worth_waiting(self, fault: Fault) -> bool:
        """The endpoint is at fault and may come back, so a request keeps trying."""
        hopeful = self.answered or fault.kind in (Kind.NO_CONNECTION, Kind.THROTTLED)
        return hopeful and self._down(fault)

    def give_up(self, cause: str) -> NoReturn:
        state = "has stopped answering" if self.answered else "does not answer"
        message = (
            f"{self._name} {state} ({cause}). Check the server and --api-base, then run the same"
            " command again: it resumes"
        )
        self._stop, self._stopped_until = (Unreachable, message), monotonic() + self._rest
        self._rest *= 2
        raise Unreachable(message) from None

    def misconfigured(self, message: str) -> NoReturn:
        self._stop, self._stopped_until = (SetupError, message), monotonic() + SETUP_REST
        raise SetupError(message) from None

    def _down(self, fault: Fault) -> bool:
        return fault.kind is Kind.NO_CONNECTION or self._witnesses >= WITNESSES

    def _patience(self, fault: Fault) -> float:
        if fault.kind is Kind.THROTTLED:
            return PATIENCE["throttled"] + fault.wait
        if self.answered:
            return PATIENCE["outage"] + fault.wait
        cause = "no connection" if fault.kind is Kind.NO_CONNECTION else "never answered"
        return PATIENCE[cause] + fault.wait
