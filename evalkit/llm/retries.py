"""How often, and after how long, a failed call is sent again."""

import random

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from evalkit.llm.faults import Fault, Kind
from evalkit.llm.health import Health

TRIES = {Kind.THROTTLED: 12, Kind.TIMEOUT: 3}
OTHER_TRIES = 6
FIRST_WAIT = 0.25
LONGEST_WAIT = 15.0


def retrying(health: Health) -> AsyncRetrying:
    """The retries of one request. Only a `Fault` is tried again."""
    seen: list[Kind] = []

    def stop(state: RetryCallState) -> bool:
        fault = _fault(state)
        if health.worth_waiting(fault):
            return False  # `health` ends this, and an outage uses up none of the request's tries
        seen.append(fault.kind)
        return seen.count(fault.kind) >= TRIES.get(fault.kind, OTHER_TRIES)

    return AsyncRetrying(retry=retry_if_exception_type(Fault), stop=stop, wait=pause, reraise=True)


def pause(state: RetryCallState) -> float:
    """The seconds until a call that raised a `Fault` is sent again."""
    fault = _fault(state)
    # Knocking at a closed port burdens nobody, and shows soon whether it stays closed.
    longest = 1 if fault.kind is Kind.NO_CONNECTION else LONGEST_WAIT
    backoff = min(FIRST_WAIT * 2.0 ** min(state.attempt_number - 1, 10), longest)
    return max(fault.wait * random.uniform(1, 1.2), backoff * random.uniform(0.5, 1))


def _fault(state: RetryCallState) -> Fault:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Fault)
    return fault
