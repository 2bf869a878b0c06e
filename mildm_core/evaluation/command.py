"""The command line that repeats an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mildm_core.catalog.metrics import USUAL_METRIC
from mildm_core.data.source import ReadOptions, Source, as_flag
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.settings import Settings
from mildm_core.support.shell import shell_line

TEST_CHOICES = ("labels", "files", "leave_out")
"""What may differ for the test bags. They are otherwise read as the training bags were."""


def _settings_flags(settings: Settings, has_test_file: bool) -> list[str]:
    flags = ["--method", ",".join(settings.methods)]
    if settings.classifiers:
        flags += ["--classifier", ",".join(settings.classifiers)]
    for name, value in settings.options.items():
        flags += [] if value is None else ["--option", f"{name}={value}"]
    if not (has_test_file or settings.leave_one_out):
        scheme = "holdout" if settings.holdout else "folds"
        for name in scheme, "repeats", "seed":
            if (value := getattr(settings, name)) is not None:
                flags += as_flag(name, value)
    for name in "sensitivity", "specificity":
        if (value := getattr(settings, name)) is not None:
            flags += as_flag(name, value)
    if settings.probabilities is not None:
        flags.append("--probabilities" if settings.probabilities else "--no-probabilities")
    if settings.compare_by not in USUAL_METRIC.values():
        flags += ["--compare-by", settings.compare_by]
    switches = "paper", "standardise", "leave_one_out", "pool_sweep", "sigma_sweep", "plain_t_test"
    return flags + ["--" + name.replace("_", "-") for name in switches if getattr(settings, name)]


def command_for(settings: Settings, sources: Sequence[Source], test: Source | None = None) -> str:
    """One line or, where files were read with different choices, one line for each choice.

    Files go by name alone if they share a folder, which is where the command is then run.
    """
    folders = {Path(source.path).parent for source in [*sources, *filter(None, [test])]}

    def place(path: str) -> str:
        name = path
        if len(folders) == 1 and Path(path).is_relative_to(folder := next(iter(folders))):
            name = Path(path).relative_to(folder).as_posix()
        return f"./{name}" if name.startswith("-") else name

    files: dict[ReadOptions, list[str]] = {}
    for source in sources:
        options = replace(
            source.options, labels=source.options.labels and place(source.options.labels)
        )
        files.setdefault(options, []).append(place(source.path))
    flags = _settings_flags(settings, bool(test))
    if test:
        own = replace(test.options, labels=test.options.labels and place(test.options.labels))
        chosen = ReadOptions(**{name: getattr(own, name) for name in TEST_CHOICES})
        flags = ["--test", place(test.path), *chosen.flags(prefix="test_"), *flags]
    return "\n".join(
        shell_line(["mildm", "evaluate", *paths, *options.flags(), *flags])
        for options, paths in files.items()
    )


def command_of(result: Result) -> str:
    """The command that repeats a result; "" if it had data or estimators from Python."""
    sources = [trial.source for trial in result.trials if trial.source]
    if not sources or len(sources) < len(result.trials) or result.settings.estimators:
        return ""
    return command_for(result.settings, sources, result.trials[0].test_source)
