"""The columns of whatever was opened: a folder, an index, a DataFrame, or a file and its labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mildm_core.io.formats.frame import read_frame
from mildm_core.io.formats.registry import read_file
from mildm_core.io.hashing import quick_hash
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request
from mildm_core.io.roles.file_bags import add_file_column
from mildm_core.io.study import listing, sheets
from mildm_core.io.study.folder import Folder, path_from
from mildm_core.io.study.index import listed_files
from mildm_core.io.study.item_columns import with_item_column
from mildm_core.io.study.item_files import read_item_files
from mildm_core.io.study.joining import Join, Sheet, Side, add_sheet, sides_of
from mildm_core.io.study.spellings import Names
from mildm_core.io.tables.table import Content
from mildm_core.support.errors import DataError
from mildm_core.support.wording import find_name


def parse(request: Request) -> Content:
    """The columns of a study, before they have roles."""
    if request.is_folder:
        return _of_folder(request)
    if request.frame is None and listing.is_item(request.name):
        alone = read_item_files(request, [request.name], [request.name])
        assert alone
        return alone
    content = read_file(request) if request.frame is None else read_frame(request)
    if not len(content.instances if content.bags is None else content.bags):
        raise DataError(
            "It has no rows of data."
            if content.is_one_bag
            else "It has a header but no rows of data."
        )
    if names := _indexed_files(content, request):
        options = replace(request.options, files=tuple(names), labels=str(request.path))
        if content.sheet_name:  # the choice of a sheet was about the index, not about the bags
            options = replace(options, sheet=None, labels_sheet=content.sheet_name)
        found = _of_folder(replace(request, path=request.path.parent, options=options))
        return found._replace(unread=())
    return _with_labels(with_item_column(content, request), request)


def _of_folder(request: Request) -> Content:
    names, chosen = listing.all_and_chosen(request.path, request.options.files)
    if content := read_item_files(request, names, chosen):
        return content
    return with_item_column(Folder(request, names, chosen).content(), request)


def _indexed_files(content: Content, request: Request) -> list[str]:
    options = request.options
    is_one_table = request.frame is None and content.bags is None and not content.is_one_bag
    # Whoever says how its rows make bags means the table itself.
    if is_one_table and not (options.labels is not None or options.bag_ids or options.bag_column):
        return listed_files(content.instances, request.path)
    return []


def _with_labels(content: Content, request: Request) -> Content:
    table = content.instances if content.bags is None else content.bags
    file = Side(Names([request.name]), [request.stem])

    def sides_for(sheet: Sheet) -> list[Side]:
        is_one_bag = content.is_one_bag or request.options.bag_column == ""
        if is_one_bag or content.bags is not None:
            return [file] if is_one_bag else sides_of(table, sheet)
        return [*sides_of(table, sheet), file]

    join = _find_join(content, request, sides_for)
    if content.is_one_bag or (join and join.side is file):
        content = content._replace(file_column=add_file_column(table, file.ids, [len(table)]))
    if join:
        add_sheet(table, join, np.zeros(len(table), np.intp) if join.side is file else None)
        content = content._replace(labels_from=join.sheet.name)
    if join and (path := join.sheet.path):
        own = {path_from(request.path.parent, path): quick_hash(path)}
        content = content._replace(companions={**content.companions, **own})
    return content


def _find_join(content: Content, request: Request, sides_for: sheets.SidesFor) -> Join | None:
    options, tab = request.options, request.options.labels_sheet
    is_tab = options.labels and find_name(options.labels, list(content.sheets)) is not None
    if is_tab and not Path(str(options.labels)).exists():
        options, tab = replace(options, labels=None), options.labels
    join = None
    if options.labels:
        named = sheets.read_sheets(Path(options.labels), request)
        join = sheets.named_join(named, sides_for, options)
    elif tab is not None:
        return sheets.named_join(sheets.others(content, only=tab), sides_for, options)
    elif options.labels is None:
        # A sheet with nearly as many rows as the data, or a legend of classes, is about no bags.
        fitting = sheets.fitting_joins(sheets.others(content), sides_for)
        fitting = [joins for joins in fitting if _describes_bags(joins[0], len(content.instances))]
        if join := sheets.one_of(fitting, options):
            return join
    if content.which_sheet:
        raise ChoiceNeeded(content.which_sheet)
    return join


def _describes_bags(join: Join, n_rows: int) -> bool:
    return 3 < len(join.side.ids) < n_rows and join.keys.distinct() >= 0.9 * len(join.sheet.table)
