"""The page that stands alone: question, data, answer, figure, what drives it, and cautions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.verdicts import unseen
from mildm_core.reporting.contents import plots
from mildm_core.reporting.contents.cautions import UNFINISHED
from mildm_core.reporting.contents.findings import Finding
from mildm_core.reporting.contents.plain import estimate_text, meaning_of, target_of, value_text
from mildm_core.reporting.document import Block, Paragraph, Plot, items_of, plot_of
from mildm_core.reporting.glyphs import shortened
from mildm_core.reporting.tables import ReportTable, words_of
from mildm_core.support.phrases import listed, said
from mildm_core.support.wording import counted

_SIZE_OF_FIGURE = 5, 3.8
_MOST_DATA_SETS = 8
_MOST_DRIVERS = 3
_MOST_NOTES = 3
_LONGEST_NOTE, _LONGEST_DRIVERS = 260, 600
_FEW_BAGS = 20
"""In a class, or in all for numbers. An interval on a share of so few is about 40 points wide."""


def first_page(result: Result, findings: Sequence[Finding]) -> Iterator[Block]:
    if not result.finished:
        yield Paragraph(UNFINISHED, warning=True)
    if not findings:
        yield Paragraph("No method finished.")
        yield from items_of("Why", (str(each) for each in result.failures[:_MOST_NOTES]))
        return
    yield Paragraph(_question(findings), lead="The question.")
    yield Paragraph(" ".join(_data(findings)), lead="The data.")
    if len(findings) == 1:
        (finding,) = findings
        yield Paragraph(" ".join(filter(None, _answer(result, finding))), lead="The answer.")
        yield _figure(result, finding)
        yield Paragraph(_drivers(finding, _LONGEST_DRIVERS), lead="What drives it.")
    else:
        yield from _answers(result, findings)
        yield from items_of("What drives it", _drivers_of_each(findings))
    yield from items_of("Cautions", _cautions(result, findings))


def _question(findings: Sequence[Finding]) -> str:
    first, words = findings[0], words_of([each.trial for each in findings])
    if len(findings) == 1:
        target = target_of(
            first.trial.classes, first.reading.label_column if first.reading else None
        )
    else:
        target = "class" if first.trial.classes else "numeric label"
    question = said(
        words, t"Can a bag's {target} be predicted from what was measured on its instances?"
    )
    if words.bag == "bag":
        question += words.say(" A bag is a set of instances that has one label as a whole.")
    return question


def _data(findings: Sequence[Finding]) -> Iterator[str]:
    trials = [each.trial for each in findings]
    words = words_of(trials)
    bags = counted(sum(trial.description.bags for trial in trials), words.bag)
    instances = counted(sum(trial.description.instances for trial in trials), words.instance)
    if len(trials) > 1:
        yield f"{len(trials)} data sets, with {bags} and {instances} in all."
    else:
        trial, about = trials[0], trials[0].description
        groups = (
            f" from {counted(about.groups, trial.group_word or 'group')}" if about.groups else ""
        )
        if about.groups and trial.group_word == words.bag:
            groups = f" ({about.groups:,} different ones)"
        features = counted(about.features, "feature")
        yield (
            f"{trial.name} has {bags}{groups}, with {instances} in all, each "
            f"described by {features}."
        )
        counts = [f"{count:,} of class {name}" for name, count in about.classes.items()]
        yield (
            f"There are {listed(counts, 5)}." if trial.classes else f"The labels are {about.span}."
        )
    methods = len({row.name for each in findings for row in each.comparison.ranked})
    subject = "One method was" if methods == 1 else f"Each of {methods} methods was"
    if len(trials) == 1 and trials[0].has_test_file:
        tested = counted(len(trials[0].actual), words.bag)
        yield f"{subject} trained on these, and tested on {tested} that had been kept apart."
    else:
        yield said(words, t"{subject} tested only on bags that had been kept out of training.")


def _estimate(row: MethodResult, metric: str, lead: str = "95% interval ") -> str:
    return estimate_text(metric, row.metric(metric).mean, row.interval(metric), lead)


def _verdict(finding: Finding) -> str:
    if finding.beats_guessing:
        return "yes"
    check = finding.comparison.against_baseline[0]
    return "not clearly" if check.better is finding.best else "no"


def _answer(result: Result, finding: Finding) -> Iterator[str]:
    trial, best, metric = finding.trial, finding.best, finding.comparison.metric
    yield {
        "yes": "Yes, better than by guessing.",
        "not clearly": "Not clearly: the edge over guessing could be chance.",
        "no": "Not by these methods: none did better than guessing.",
    }[_verdict(finding)]
    guess = value_text(metric, result.baseline_of(trial).metric(metric).mean)
    subject = "the best method" if finding.comparison.pairs else "the method"
    yield (
        f"On {unseen(trial)}, the {METRICS[metric].words} of {subject} ({best.name}) was "
        f"{_estimate(best, metric)}, against {guess} for always answering the "
        f"{'commonest class' if trial.classes else 'average'}."
    )
    yield meaning_of(metric, trial.words)
    if len(trial.classes) == 2 and plots.has_curves(trial):
        found, cleared = (_estimate(best, key, lead="") for key in ("recall", "specificity"))
        yield said(
            trial.words,
            t"It found {found} of the bags of class {trial.classes[1]}, and rightly cleared "
            t"{cleared} of the others.",
        )
    if result.settings.has_cut_off:
        name = "sensitivity" if result.settings.sensitivity else "specificity"
        aim = "find" if name == "sensitivity" else "clear"
        yield f"Its cut-off was set in training to {aim} {100 * getattr(result.settings, name):g}%."
    yield trial.words.say("An interval is where the figure for many new bags is likely to lie.")


def _figure(result: Result, finding: Finding) -> Plot:
    trial, best = finding.trial, finding.best
    if not trial.classes:
        return replace(plots.predicted_plot(best), size=_SIZE_OF_FIGURE)
    if len(trial.classes) > 2 or not plots.has_curves(trial):
        return plots.confusion_plot(best)
    caption = said(
        trial.words,
        t"The more bags of class {trial.classes[1]} are found (upwards), the more "
        t"of the others are "
        t"wrongly flagged (to the right). A perfect method reaches the top left corner, and "
        t"guessing follows the diagonal.",
    )
    return replace(plot_of(caption, "roc_figure", [best]), size=_SIZE_OF_FIGURE)


def _answers(result: Result, findings: Sequence[Finding]) -> Iterator[Block]:
    words, metric = words_of([each.trial for each in findings]), findings[0].comparison.metric
    if any(each.comparison.metric != metric for each in findings):
        metric = result.settings.compare_by
    clear = sum(each.beats_guessing for each in findings)
    if clear == len(findings):
        lead = "Yes: on every data set, the best method did clearly better than guessing."
    elif clear:
        lead = (
            f"On {clear} of the {len(findings)} data sets, the best method clearly beat guessing."
        )
    else:
        lead = "Not clearly: on no data set did the best method clearly beat guessing."
    yield Paragraph(f"{lead} {meaning_of(metric, words)}".strip(), lead="The answer.")
    shown = findings[:_MOST_DATA_SETS]
    rows, baselines = (
        [each.best for each in shown],
        [result.baseline_of(each.trial) for each in shown],
    )
    header = (
        "Data set",
        words.say("Bags"),
        "Best method",
        METRICS[metric].name,
        "Guessing",
        "Clearly better",
    )
    lines = [
        (
            each.trial.name,
            each.trial.description.bags,
            each.best.name,
            *_measured(each.best, baseline, metric),
            _verdict(each),
        )
        for each, baseline in zip(shown, baselines, strict=True)
    ]
    caption = words.say(
        "In brackets is the 95% interval, where the figure for new bags is likely to lie."
    )
    if len(shown) < len(findings):
        caption += f" These are the first {len(shown)} of {len(findings)} data sets."
    yield ReportTable("The answers", header, lines, caption)
    caption = "The further a dot and its interval lie from the cross, the more was learned."
    yield plot_of(caption, "best_figure", rows, baselines, metric=metric)


def _measured(best: MethodResult, baseline: MethodResult, metric: str) -> tuple[str | None, ...]:
    guess = baseline.metric(metric).mean
    if isnan(best.metric(metric).mean) or isnan(guess):
        return None, None
    return _estimate(best, metric, lead=""), value_text(metric, guess)


def _drivers(finding: Finding, longest: int) -> str:
    if finding.features is None:
        return finding.why_unranked
    if finding.features.stands_out and not finding.beats_guessing:
        return (
            "Nothing can be said with confidence, since the method did not clearly beat guessing."
        )
    sentence = finding.features.sentence
    if len(sentence) > longest and finding.features.stands_out:
        return f"The features that stand out are {listed(finding.features.stands_out, 5)}."
    return sentence


def _drivers_of_each(findings: Sequence[Finding]) -> Iterator[str]:
    for each in findings[:_MOST_DRIVERS]:
        yield f"{each.trial.name}: {_drivers(each, _LONGEST_NOTE)}"
    if len(findings) > _MOST_DRIVERS:
        yield "The appendix has the features of the other data sets."


def _is_small(trial: DatasetTrial) -> bool:
    """Whether few independent bags were tested, in all or of some class."""
    kinds = (
        [trial.actual == code for code in set(trial.actual.tolist())] if trial.classes else [...]
    )
    return any(len(set(trial.owners[kind].tolist())) < _FEW_BAGS for kind in kinds)


def _cautions(result: Result, findings: Sequence[Finding]) -> Iterator[str]:
    words = words_of([each.trial for each in findings])
    if result.failures:
        yield f"{counted(len(result.failures), 'test')} could not be done: see Warnings."
    yield from _notes(findings)
    if small := [each.trial.name for each in findings if _is_small(each.trial)]:
        of_class = " of some class" if findings[0].trial.classes else ""
        yield said(
            words,
            t"In {listed(small)}, few independent bags{of_class} were tested, so the "
            t"figures are rough.",
        )
    if any(each.comparison.pairs for each in findings):
        is_close = any(not p.significant for each in findings for p in each.comparison.with_best)
        close = " Its lead over some of the others could be chance." if is_close else ""
        yield words.say(
            "The best method was picked on the same bags that measure it, so expect it to do a "
            f"little less well on new ones.{close}"
        )
    yield words.say(
        "The figures hold for bags like these, measured in the same way. A feature that goes with "
        "the label need not cause it."
    )


def _notes(findings: Sequence[Finding]) -> Iterator[str]:
    """Those on the tests and the best methods come first, since they bear most on the answer."""
    notes = [
        *((each, text) for each in findings for text in each.trial.notes),
        *((each, f"{each.best.name}: {text}") for each in findings for text in each.best.notes),
        *((each, text) for each in findings for text in each.trial.description.notes),
    ]
    for each, text in notes[:_MOST_NOTES]:
        yield shortened(text if len(findings) == 1 else f"{each.trial.name}: {text}", _LONGEST_NOTE)
    if len(notes) > _MOST_NOTES:
        yield f"See Data and Warnings for {counted(len(notes) - _MOST_NOTES, 'more note')}."
