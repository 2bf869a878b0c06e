"""Whether files that are opened together are the bags of one study, or data sets to compare."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mildm_core.data.source import ReadOptions
from mildm_core.io.formats.registry import read_file
from mildm_core.io.request import Request, check_file, suffix_of, worded
from mildm_core.io.roles import Roles
from mildm_core.io.study.listing import is_item
from mildm_core.io.study.opening import parse
from mildm_core.io.tables import naming
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import MildmError

_FILES_LOOKED_AT = 4
_MANY_FILES = 6


def gather(
    paths: Sequence[Path], options: ReadOptions | None = None
) -> list[tuple[Path, ReadOptions]]:
    """What to give to `read` for files that were chosen together.

    Files that each hold labelled bags are data sets of their own. Otherwise they are one study, in
    which each is a bag. A folder and a table are a study and its labels.

    Parameters
    ----------
    paths : sequence of Path
        Files and folders.
    options : ReadOptions, optional
        The user's choices for all of them.

    Returns
    -------
    list of (Path, ReadOptions)
        One for each data set.
    """
    options = options or ReadOptions()
    files = [path for path in paths if not path.is_dir()]
    apart = [(path, options) for path in paths]
    if len(paths) < 2 or not files or not all(path.exists() for path in paths):
        return apart
    if len(files) < len(paths) and (len(paths) > 2 or options.labels):
        return apart
    if not (options.labels or any(is_item(path.name) for path in files)):
        # Those in the middle are the least likely to be the sheet of labels.
        by_size = sorted(files, key=lambda path: path.stat().st_size)
        usual = by_size[max(0, (len(files) - _FILES_LOOKED_AT + 1) // 2) :][:_FILES_LOOKED_AT]
        verdicts = [_is_data_set(path, options, len(files)) for path in usual]
        if any(verdicts) or all(verdict is None for verdict in verdicts):
            return apart
    if len(files) == len(paths) == 2 and not options.labels:
        sheet, table = sorted(files, key=lambda path: path.stat().st_size)
        if _is_sheet_for(sheet, table):
            return [(table, replace(options, labels=str(sheet)))]
    request = Request.of(paths, options)
    return [(request.path, request.options)]


def _is_sheet_for(sheet: Path, table: Path) -> bool:
    """Whether the two, read as a study, are one table and its labels."""
    with suppress(MildmError), worded(), collecting_notes():
        content = parse(Request.of([sheet, table], ReadOptions(), head_only=True))
        return content.file_column is None and content.labels_from == sheet.name
    return False


def _is_data_set(path: Path, options: ReadOptions, count: int) -> bool | None:
    """None if the file cannot be read."""
    request = Request(path, options, head_only=True)
    with collecting_notes():
        try:
            with worded():
                check_file(path)
                content = read_file(request)
        except MildmError:
            return None
        if content.items and len(content.items.raw) == 1:
            return False
        if content.is_one_bag or content.bags is not None or suffix_of(path.name) == ".arff":
            return not content.is_one_bag
        roles = Roles(content, request)
        with suppress(MildmError):
            roles.settle()
    if roles.bag is None or roles.has_bag_in_each_file:
        return False
    if options.bag_column or options.bag_ids or naming.hint(roles.bag.name) == "bag":
        return True
    is_divided = hasattr(roles, "bags") and 1 < len(roles.bags.values) < len(roles.table)
    if not (is_divided and (roles.label or roles.is_label_open)):
        return False
    # The clusters of a patient's cells each have a type too, so many files need better evidence.
    is_named = naming.hint(roles.bag.name) and naming.hint(roles.label.name if roles.label else "")
    return bool(is_named) or count < _MANY_FILES or not roles.table.has_header
