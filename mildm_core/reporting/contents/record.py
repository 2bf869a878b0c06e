"""What is needed to repeat a run."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from mildm_core.data.source import Source
from mildm_core.evaluation.command import command_of
from mildm_core.evaluation.results import Result
from mildm_core.io.hashing import combined
from mildm_core.reporting.contents.methods import software_of, uses_seed
from mildm_core.reporting.document import Block, Code, Paragraph, items_of


def repeating_blocks(result: Result) -> Iterator[Block]:
    if command := command_of(result):
        yield Paragraph("With the data files at hand, this command gives the same figures:")
        yield Code(command)
    elif result.trials:
        yield Paragraph("The data came from no file, so no command can repeat the run.")
    yield from items_of("Record", list(_record(result)))


def _record(result: Result) -> Iterator[str]:
    """What identifies the run's data, its randomness and its software."""
    if uses_seed(result):
        yield f"Seed: {result.settings.seed}"
    hashes = [
        line
        for trial in result.trials
        for source in (trial.source, trial.test_source)
        if source
        for line in _hashes(source)
    ]
    yield from dict.fromkeys(hashes)  # data sets may share a test file
    for trial in result.trials:
        if not trial.source:
            yield f"Digest of {trial.name}: {trial.digest}"
    if result.versions:
        yield f"Software: {software_of(result)}"
    if result.started:
        yield f"Started: {result.started}, and took {result.seconds:,.2f} s"


def _hashes(source: Source) -> Iterator[str]:
    # This kind of path takes both kinds of slash, wherever the result was made.
    name, others = PureWindowsPath(source.path).name, source.companions
    if not source.is_folder:
        yield f"SHA-256 of {name}: {source.sha256}"
    if len(others) == 1:
        yield f"XXH3-128 of {PureWindowsPath(others[0][0]).name}: {others[0][1]}"
    elif others:
        digest = combined(digest for _, digest in others)
        yield f"Digest of the {len(others):,} files read with {name}: {digest}"
