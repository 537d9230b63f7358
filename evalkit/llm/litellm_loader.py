"""litellm, imported only when it is needed: that takes 3 s and 245 MB."""

import json
import os
import sys
import warnings
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

_PRICE_LIST = "litellm/model_prices_and_context_window_backup.json"


@cache
def load_litellm() -> Any:
    """litellm, set to fetch nothing, read no .env and be quiet."""
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    os.environ.setdefault("LITELLM_LOG", "CRITICAL")
    # pydantic's remarks on litellm's own types are of no use to anyone here.
    warnings.filterwarnings("ignore", message=r"Items? .* `ReadOnly` qualifier")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def litellm_is_idle() -> bool:
    """Whether litellm holds only its defaults: nobody has imported it, or set it up otherwise."""
    offline = os.environ.get("LITELLM_OFFLINE_MODE", "true").lower() == "true"
    return offline and "litellm" not in sys.modules and "USE_LITELLM_PROXY" not in os.environ


def listed(name: str) -> Mapping[str, Any]:
    """A model's entry in litellm's list of prices, or an empty one."""
    if litellm_is_idle():
        entry: Mapping[str, Any] = _shipped_list().get(name, {})
        if not entry or "litellm_provider" in entry:  # else it points at another entry
            return entry
    return dict(load_litellm().model_cost.get(name, {}))


@cache
def _shipped_list() -> Any:
    file = distribution("litellm").locate_file(_PRICE_LIST)
    return json.loads(Path(str(file)).read_bytes())
