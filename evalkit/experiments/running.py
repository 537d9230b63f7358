"""`evalkit experiment`, in Python."""

import os
from pathlib import Path
from typing import Any

from evalkit.comparison.model import Comparisons
from evalkit.experiments.agents import compare_agents
from evalkit.experiments.dry_run import CostCeiling, ceiling
from evalkit.experiments.judges import rank_judges
from evalkit.experiments.ranking import Ranking
from evalkit.experiments.settings import Settings


def experiment(
    file: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> Comparisons | Ranking | CostCeiling:
    """Run the experiment in `file`, and give its comparison, or its ranking of judges. It resumes.

    `options` are the flags of `evalkit experiment`, such as `model` or `budget`.
    """
    settings = Settings(Path(file).expanduser(), out, options)
    if dry_run:
        return ceiling(settings)
    return (rank_judges if settings.experiment.ranks_judges else compare_agents)(settings)[0]
