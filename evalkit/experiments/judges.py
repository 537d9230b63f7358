"""An experiment on judges: which agrees best with people, and at what cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from evalkit.comparison.compared_run import Measure
from evalkit.comparison.metrics import conclude, sample
from evalkit.experiments.file import beside
from evalkit.experiments.ranking import Place, Ranking, write_ranking
from evalkit.experiments.settings import Settings
from evalkit.labels.agreement import commonest_side, judged_side, score_of, support
from evalkit.labels.label import Answer, usable
from evalkit.labels.table import read_labels, warn_of
from evalkit.llm.usage import Usage
from evalkit.readers.read import read
from evalkit.rubric.model import Dimension
from evalkit.runs.run import Run
from evalkit.stats.agreement import spearman
from evalkit.store.runs import RunStore, locked
from evalkit.support.errors import InputError, SetupError
from evalkit.transcript import Transcript

AGREEMENT = Measure("agreement", "agreement")

Ratings = Mapping[str, Mapping[str, Sequence[Answer]]]
"""People's scores, by transcript and dimension."""


def rank_judges(settings: Settings) -> tuple[Ranking, bool]:
    """The ranking, and whether everything was read and judged."""
    variants, flags = settings.experiment.variants, settings.flags
    transcripts, ratings, unread = labelled(settings)
    dimensions = {each.name: each for each in settings.rubric.dimensions}
    with locked(settings.folder):
        runs = {each.name: settings.score(each, transcripts, flags.cache) for each in variants}
        found = {name: _place(name, run, ratings, dimensions) for name, run in runs.items()}
        (_, baseline), *others = found.values()
        # Labels that disagree make agreement a fraction; `trials` only steadies the interval.
        trials = fmean(sum(map(len, each.values())) for each in ratings.values())
        tested = [(place, sample(AGREEMENT, baseline, own, trials)) for place, own in others]
        conclude([each for _, each in tested if each])
        for place, each in tested:
            place.against_baseline = each.metric if each else None
        ranking = Ranking(
            baseline=variants[0].name,
            transcripts=len(transcripts),
            labels=sum(len(scores) for each in ratings.values() for scores in each.values()),
            constant=_best_constant(transcripts, ratings, dimensions),
            ranking=sorted((place for place, _ in found.values()), key=_merit),
            usage=sum((run.summary.usage for run in runs.values()), Usage()),
        )
        write_ranking(ranking, settings.folder, settings.options(variants[0]).language)
    return ranking, not (unread or any(run.summary.incomplete for run in runs.values()))


def _check(settings: Settings) -> None:
    variants, flags = settings.experiment.variants, settings.flags
    if flags.fail_on_regression or flags.junit or flags.markdown or flags.model:
        raise SetupError(
            "--model, --fail-on-regression, --junit and --markdown are for comparing agents,"
            f" and {settings.file} ranks judges"
        )
    for variant in variants:
        if not settings.inspector(variant).setup.judges:
            raise SetupError(f"{settings.file}: the variant {variant.name} has no judge to rank")


def labelled(settings: Settings) -> tuple[list[Transcript], Ratings, int]:
    """The transcripts that have labels, for only those need judging."""
    _check(settings)
    experiment, file = settings.experiment, settings.file
    inputs = [beside(file, name) for name in experiment.transcripts]
    unread: list[InputError] = []
    transcripts = list(read(*inputs, on_error=unread.append, doubtful="error"))
    dimensions = {each.name: each for each in settings.rubric.dimensions}
    try:
        labels = read_labels(
            beside(file, experiment.labels or ""),
            ids={transcript.id for transcript in transcripts},
            dimensions=settings.rubric.dimensions,
            label_as=experiment.label_as,
            on_error=unread.append,
        )
    finally:
        warn_of(unread, "records could not be read")
    ratings: dict[str, dict[str, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    for label in labels:
        if usable(label, dimensions):
            ratings[label.id][label.dimension].append(label.answer)
    if not ratings:
        raise SetupError(f"{experiment.labels}: no label fits these transcripts and this rubric")
    return [each for each in transcripts if each.id in ratings], dict(ratings), len(unread)


def _place(
    name: str, run: Run, ratings: Ratings, dimensions: Mapping[str, Dimension]
) -> tuple[Place, dict[str, float]]:
    """A judge's figures, and its agreement on each task."""
    agreed: dict[str, list[float]] = defaultdict(list)
    scores: dict[str, list[tuple[float, float]]] = defaultdict(list)
    missing = seen = 0
    for report in run.reports():
        for result in report.dimensions:
            if not (given := ratings[report.id].get(result.name)):
                continue
            if result.status != "scored" or result.fallback:
                # Counted against it, or a judge could win by passing over the hard cases.
                missing += 1
                agreed[report.task].append(0)
                continue
            seen += result.trained_on
            dimension = dimensions[result.name]
            agreed[report.task].append(support(judged_side(result), given, dimension))
            if result.score is not None:
                mean = fmean(score_of(answer, dimension) or 0 for answer in given)
                scores[result.name].append((result.score, mean))
    by_task = {task: fmean(shares) for task, shares in agreed.items()}
    place = Place(
        name=name,
        judge=run.setup.judge,
        agreement=fmean(by_task.values()),
        spearman={key: _ranks_alike(pairs) for key, pairs in scores.items()},
        missing=missing,
        trained_on=seen,
        cost_usd=_cost(run),
    )
    return place, by_task


def _ranks_alike(pairs: list[tuple[float, float]]) -> float | None:
    """Spearman of a judge's scores and the raters'. One score for all that they tell apart is 0."""
    ours, theirs = zip(*pairs, strict=True)
    return (spearman(ours, theirs) or 0.0) if len(set(theirs)) > 1 else None


def _cost(run: Run) -> float | None:
    """What this judge has cost in the run's folder, so that a resumed experiment ranks alike."""
    with RunStore(run.folder) as store:
        usages = [state.usage for setup, state in store.scorings().values() if setup == run.setup]
    return sum(usages, Usage()).cost_usd


def _best_constant(
    transcripts: Sequence[Transcript], ratings: Ratings, dimensions: Mapping[str, Dimension]
) -> float:
    """The agreement of a judge that always gives each dimension its commoner verdict."""
    agreed: dict[str, list[float]] = defaultdict(list)
    for name, dimension in dimensions.items():
        cases = [(t.task, ratings[t.id][name]) for t in transcripts if name in ratings[t.id]]
        side = commonest_side([given for _, given in cases], dimension) if cases else True
        for task, given in cases:
            agreed[task].append(support(side, given, dimension))
    return fmean(map(fmean, agreed.values()))


def _merit(place: Place) -> tuple[float, bool, float]:
    return -round(place.agreement, 10), place.cost_usd is None, place.cost_usd or 0
