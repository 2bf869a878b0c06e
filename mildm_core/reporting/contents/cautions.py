"""What went wrong in a run, or calls for care."""

from collections.abc import Iterator

from mildm_core.evaluation.results import Result
from mildm_core.reporting.document import Block, items_of

UNFINISHED = "This run was cancelled, or had not ended yet. Only what had finished is reported."


def warning_blocks(result: Result) -> list[Block]:
    return [
        *items_of("Failures", map(str, result.failures)),
        *items_of("Not finished", _unfinished(result)),
        *items_of("About the tests and methods", _warnings(result)),
    ]


def _unfinished(result: Result) -> Iterator[str]:
    ended = {(each.dataset, each.method, each.classifier) for each in result.failures}
    ended |= {(row.trial.name, row.method, row.classifier) for row in result.rows}
    for trial in result.trials:
        if names := [job.name for job in result.settings.jobs() if (trial.name, *job) not in ended]:
            yield f"On {trial.name}: {', '.join(names)}."


def _warnings(result: Result) -> Iterator[str]:
    """A note that several methods share is given once."""
    for trial in result.trials:
        prefix = f"{trial.name}: " if len(result.trials) > 1 else ""
        yield from (prefix + text for text in trial.notes)
        owners: dict[str, list[str]] = {}
        for row in result.rows_of(trial):
            for text in row.notes:
                owners.setdefault(text, []).append(row.name)
        yield from (f"{prefix}{', '.join(names)}: {text}" for text, names in owners.items())
