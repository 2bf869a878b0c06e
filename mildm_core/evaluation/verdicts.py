"""What an experiment found, in plain sentences."""

from collections.abc import Callable
from math import isnan

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.settings import Settings
from mildm_core.evaluation.significance import LEVEL, Comparison, Ranking, compare, rank_methods
from mildm_core.support.phrases import listed
from mildm_core.support.wording import plural


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def amount_text(value: float) -> str:
    """Three figures, in the labels' own units."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def with_interval(
    row: MethodResult, key: str, shown: Callable[[float], str] = "{:.2f}".format
) -> str:
    low, high = row.interval(key)
    return f"{shown(row.metric(key).mean)} (95% interval {shown(low)} to {shown(high)})"


def _class_figures(best: MethodResult, guess: MethodResult, tested: str, compared: str) -> str:
    low, high = best.interval("accuracy")
    guessed_right, guessed = guess.metric("accuracy").mean, guess.metric(compared).mean
    text = (
        f"labelled {best.metric('accuracy').mean:.0%} of {tested} correctly (95% interval "
        f"{low:.0%} to {high:.0%}), against {guessed_right:.0%} for always answering the "
        "majority class."
    )
    # What follows is about the compared metric, so show it where accuracy tells another story.
    shows_compared = abs(guessed - guessed_right) > 0.05
    if not (isnan(best.metric("auc").mean) or (shows_compared and compared == "auc")):
        text += f" Its AUC was {with_interval(best, 'auc')}."
    if shows_compared:
        own = with_interval(best, compared)
        text += f" Its {METRICS[compared].words} was {own}, against {guessed:.2f} for that guess."
    return text


def _number_figures(best: MethodResult, guess: MethodResult, tested: str, compared: str) -> str:
    error = "rmse" if METRICS[compared].higher_is_better else compared
    text = (
        f"predicted {tested} with an {METRICS[error].words} of "
        f"{with_interval(best, error, amount_text)}, "
        f"against {amount_text(guess.metric(error).mean)} for always answering the training mean."
    )
    for key in dict.fromkeys(["r2", compared]):
        if key != error and not isnan(best.metric(key).mean):
            text += f" Its {METRICS[key].words} was {with_interval(best, key)}."
    return text


def _cut_off_sentence(settings: Settings, row: MethodResult) -> str:
    asked = "sensitivity" if settings.sensitivity else "specificity"
    reached = [
        f"a {words} of {with_interval(row, key, '{:.0%}'.format)}"
        for words, key in (("sensitivity", "recall"), ("specificity", "specificity"))
        if not isnan(row.metric(key).mean)
    ]
    return (
        f"With the cut-off set in the training {row.trial.words.bags} for a {asked} of "
        f"{100 * getattr(settings, asked):g}%, it reached {' and '.join(reached)}."
    )


def unseen(trial: DatasetTrial) -> str:
    """What was tested, such as "the slides of unseen patients"."""
    bags = trial.words.bags
    if trial.group_word in ("", trial.words.bag):
        return f"unseen {bags}"
    return f"the {bags} of unseen {plural(trial.group_word)}"


def trial_verdict(result: Result, trial: DatasetTrial, metric: str | None = None) -> str:
    """How good the best method is on one data set, and whether its lead is real."""
    if not result.rows_of(trial):
        return f"No method finished on {trial.name}."
    comparison = compare(result, trial, metric)
    best, check = comparison.ranked[0], comparison.against_baseline[0]
    lead = f" had the best {METRICS[comparison.metric].words}. It" if comparison.pairs else ""
    guess = result.baseline_of(trial)
    tested = unseen(trial)
    figures = _class_figures if trial.classes else _number_figures
    sentences = [
        f"On {trial.name}, {best.name}{lead} {figures(best, guess, tested, comparison.metric)}"
    ]
    if check.better is not best:
        sentences.append("It is no better than that guess.")
    elif not check.significant:
        sentences.append(f"Its edge over that guess could be chance ({p_text(check.adjusted_p)}).")
    sentences += _leads(comparison)
    if result.settings.has_cut_off:
        sentences.append(_cut_off_sentence(result.settings, best))
    return " ".join(sentences)


def _leads(comparison: Comparison) -> list[str]:
    pairs = comparison.with_best
    sentences = []
    if clear := [pair for pair in pairs if pair.significant]:
        p = p_text(max(pair.adjusted_p for pair in clear))
        names = listed([pair.worse.name for pair in clear])
        sentences.append(f"It is clearly ahead of {names} ({p.replace('=', '≤', len(clear) - 1)}).")
    if tied := [pair for pair in pairs if pair.difference < 1e-12]:
        sentences.append(f"It ties with {listed([pair.worse.name for pair in tied])}.")
    if close := [pair for pair in pairs if not pair.significant and pair.difference >= 1e-12]:
        least = min(pair.adjusted_p for pair in close)
        p = p_text(least).replace("=", "≥" if len(close) > 1 and least < 1 else "=")
        names = listed([pair.worse.name for pair in close])
        sentences.append(f"Its lead over {names} could be chance ({p}).")
    return sentences


def ranking_test(ranking: Ranking) -> str:
    return "Friedman test" if ranking.is_by_friedman else "sign test"


def overall_verdict(result: Result, metric: str | None = None) -> str:
    """Which method ranks best over several data sets; "" if there is nothing to rank."""
    ranking = rank_methods(result, metric)
    if ranking is None:
        return ""
    least = min(ranking.mean_ranks.values())
    best = [name for name, rank in ranking.mean_ranks.items() if rank == least]
    test = f"{ranking_test(ranking)}, {p_text(ranking.p)}"
    finding = (
        "The methods differ by more than chance"
        if ranking.p < LEVEL
        else "With this many data sets, the order could be chance"
    )
    return (
        f"Over {ranking.datasets} data sets, {listed(best)} "
        f"{'ranks' if len(best) == 1 else 'rank'} best by {METRICS[ranking.metric].words} "
        f"(mean rank {least:.1f} of {len(ranking.mean_ranks)}). {finding} ({test})."
    )


def summary(result: Result, metric: str | None = None) -> list[str]:
    """Say what an experiment found.

    Parameters
    ----------
    result, metric : as for `compare`.

    Returns
    -------
    A list of paragraphs: the overall verdict if there is one, then one for each data set.
    """
    verdicts = [trial_verdict(result, trial, metric) for trial in result.trials]
    return list(filter(None, [overall_verdict(result, metric), *verdicts]))
