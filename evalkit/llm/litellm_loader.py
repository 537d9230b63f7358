"""litellm, imported only when a model is needed."""

import os
import warnings
from functools import cache
from typing import Any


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
