"""Score customer-service and agent transcripts so that every score can be defended."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalkit.comparison.comparing import compare as compare
    from evalkit.drafting.improvement.improving import improve as improve
    from evalkit.drafting.starting import init as init
    from evalkit.evaluation.agent import EvaluationAgent as EvaluationAgent
    from evalkit.experiments.running import experiment as experiment
    from evalkit.exporting.sending import export as export
    from evalkit.fusion import ScoreFusion as ScoreFusion
    from evalkit.inspector import QualityInspector as QualityInspector
    from evalkit.judges.base import Case as Case
    from evalkit.judges.base import Judge as Judge
    from evalkit.judges.base import Judgement as Judgement
    from evalkit.judges.base import Quote as Quote
    from evalkit.labels.label import Label as Label
    from evalkit.learning.calibrate import calibrate as calibrate
    from evalkit.learning.train import train as train
    from evalkit.readers.base import Reader as Reader
    from evalkit.readers.read import read as read
    from evalkit.readers.source import Source as Source
    from evalkit.report import Evidence as Evidence
    from evalkit.report import Overrule as Overrule
    from evalkit.report import Report as Report
    from evalkit.rubric.loading import load_rubric as load_rubric
    from evalkit.rubric.model import Rubric as Rubric
    from evalkit.rules.base import Finding as Finding
    from evalkit.rules.base import Rule as Rule
    from evalkit.rules.engine import RuleEngine as RuleEngine
    from evalkit.runs.assertions import assert_passes as assert_passes
    from evalkit.runs.explaining import explain as explain
    from evalkit.runs.run import Run as Run
    from evalkit.runs.scoring import score as score
    from evalkit.support.errors import EvalkitError as EvalkitError
    from evalkit.support.errors import InputError as InputError
    from evalkit.transcript import Transcript as Transcript
    from evalkit.transcript import Turn as Turn

# Each public name and its module. Names load on first use, so that `evalkit --help` is quick.
_HOMES = {
    "init": "drafting.starting",
    "explain": "runs.explaining",
    "export": "exporting.sending",
    "read": "readers.read",
    "Reader": "readers.base",
    "Source": "readers.source",
    "Transcript": "transcript",
    "Turn": "transcript",
    "InputError": "support.errors",
    "QualityInspector": "inspector",
    "EvaluationAgent": "evaluation.agent",
    "ScoreFusion": "fusion",
    "Report": "report",
    "Evidence": "report",
    "EvalkitError": "support.errors",
    "RuleEngine": "rules.engine",
    "Rule": "rules.base",
    "Finding": "rules.base",
    "Rubric": "rubric.model",
    "load_rubric": "rubric.loading",
    "Judge": "judges.base",
    "Case": "judges.base",
    "Judgement": "judges.base",
    "Quote": "judges.base",
    "score": "runs.scoring",
    "Run": "runs.run",
    "Label": "labels.label",
    "Overrule": "report",
    "experiment": "experiments.running",
    "compare": "comparison.comparing",
    "calibrate": "learning.calibrate",
    "improve": "drafting.improvement.improving",
    "train": "learning.train",
    "assert_passes": "runs.assertions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'evalkit' has no attribute {name!r}")
    return getattr(import_module(f"evalkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
