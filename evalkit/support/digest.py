"""Content hashes. Stored runs and calibrations hold them, so the recipe must not change."""

import hashlib
import json


def digest(*values: object) -> str:
    """A hash of JSON-like values that does not depend on the order of keys."""
    text = json.dumps(values, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
