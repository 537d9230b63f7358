"""Where the prompts, built-in rubrics and starter set are: in the wheel, or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

PROMPTS = _ROOT / "prompts"
RUBRICS = PROMPTS / "rubrics"
STARTER = _ROOT / "datasets" / "starter"
