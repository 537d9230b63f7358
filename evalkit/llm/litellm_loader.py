"""litellm, loaded late, quiet, and without the bookkeeping that nobody reads."""

import os
import warnings
from datetime import datetime
from functools import cache
from typing import Any
from uuid import uuid4


@cache
def load_litellm() -> Any:
    """litellm, which takes seconds to import, set to fetch nothing, read no .env and be quiet."""
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    os.environ.setdefault("LITELLM_LOG", "CRITICAL")
    # pydantic's remarks on litellm's own types are of no use to anyone here.
    warnings.filterwarnings("ignore", message=r"Items? .* `ReadOnly` qualifier")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def call_log(model: str, messages: list[dict[str, Any]]) -> dict[str, Any]:
    """Arguments that spare a call litellm's log record, which takes half of its CPU time.

    There are none if the user has given litellm a callback, which wants that record.
    """
    litellm = load_litellm()
    hooks = ("callbacks", "input_callback", "success_callback", "failure_callback")
    if any(getattr(litellm, name, None) for hook in hooks for name in (hook, f"_async_{hook}")):
        return {}
    call = str(uuid4())
    log = _silent_log()(model, messages, False, "acompletion", datetime.now(), call, "")
    return {"litellm_logging_obj": log, "litellm_call_id": call}


@cache
def _silent_log() -> Any:
    from litellm.litellm_core_utils.litellm_logging import Logging

    class SilentLog(Logging):  # type: ignore[misc]
        def _skip(self, *args: Any, **kwargs: Any) -> None:
            pass

        async def _skip_async(self, *args: Any, **kwargs: Any) -> None:
            pass

        response_cost_calculator = failure_handler = _skip
        handle_sync_success_callbacks_for_async_calls = _skip
        async_success_handler = async_failure_handler = _skip_async

    return SilentLog
