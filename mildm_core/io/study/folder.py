"""Reading a folder in which each file is a bag."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mildm_core.io.formats.unreadable import kind_of_file
from mildm_core.io.hashing import quick_hash
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request, suffix_of
from mildm_core.io.roles.file_bags import add_file_column
from mildm_core.io.roles.ids import note_left_out
from mildm_core.io.study import listing, odd_files, sheets
from mildm_core.io.study.bag_files import Found, Part, read_files
from mildm_core.io.study.joining import Join, Sheet, Side, add_sheet, sides_of
from mildm_core.io.study.odd_files import names_of
from mildm_core.io.study.spellings import Names
from mildm_core.io.study.stacking import name_columns, stack
from mildm_core.io.study.subfolders import add_subfolders
from mildm_core.io.tables.table import Content
from mildm_core.progress import note, step
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some

_MOST_NOTES = 6


class Folder:
    """Sorts a folder's files into bags, the sheet of labels, and the rest.

    Attributes
    ----------
    names : every file that was seen, by its path from the folder.
    chosen : those that may be bags.
    skipped : the files that the user left out, which are never opened.
    usual : the parts with the commonest columns.
    odd : the other parts that may be bags.
    """

    def __init__(self, request: Request, names: list[str], chosen: list[str]) -> None:
        self.request, self.options, self.path = request, request.options, request.path
        self.names, self.chosen = names, self._possible_bags(names, chosen)
        wanted, self.skipped = listing.wanted_and_skipped(self.chosen, self.options.leave_out)
        with step(0, 4, length=3):
            self.found: Found = read_files({name: self.path / name for name in wanted}, request)
        self._rename_columns()
        kinds: dict[frozenset[str], list[Part]] = {}
        for part in self.found.parts:
            kinds.setdefault(part.heading, []).append(part)
        self.usual = max(kinds.values(), key=_weight, default=[])
        self.odd = [part for kind in kinds.values() if kind is not self.usual for part in kind]
        self._check_any_bags()
        self.suffixes = set(map(suffix_of, names_of(self.usual)))

    def _possible_bags(self, names: list[str], chosen: list[str]) -> list[str]:
        labels = self.options.labels
        if not self.options.files:
            chosen = list(filter(listing.is_data, chosen))
        if labels and Path(labels).is_file():
            sheet = Path(labels).name
            same = [n for n in chosen if n.endswith(sheet) and (self.path / n).samefile(labels)]
            chosen = [name for name in chosen if name not in same]
        if not chosen:
            raise DataError(self._why_empty(names))
        return chosen

    def _why_empty(self, names: list[str]) -> str:
        if self.options.files:
            return f"None of its files is {name_some(self.options.files)}."
        others = [name for name in names if not listing.is_data(name)]
        for suffix, _ in Counter(map(suffix_of, others)).most_common(1):
            name = next(name for name in others if suffix_of(name) == suffix)
            if kind := kind_of_file(self.path / name):
                return f"It holds files such as {name}. {kind}"
        return (
            "It holds no data files. Each bag must be a CSV, TSV, Excel, Parquet, FCS, NumPy or "
            "HDF5 file."
        )

    def _rename_columns(self) -> None:
        """Apply the user's "column=name" texts, for files that call a column otherwise."""
        matches, headings = self.options.match, [part.heading for part in self.found.parts]
        for part in self.found.parts if matches else ():
            for column in part.table.columns:
                for text in matches:
                    name = text.removeprefix(f"{column.name}=")
                    is_usual = name != text and any(folded(name) in own for own in headings)
                    if is_usual and part.has_names and folded(name) not in part.heading:
                        column.name = name

    def _check_any_bags(self) -> None:
        """Refuse a folder in which nothing but a sheet of labels could be read."""
        count, problems = len(names_of(self.usual)), self.found.problems
        if count < 2 and len(problems) > count:
            name, problem = next(iter(problems.items()))
            if isinstance(problem, ChoiceNeeded):
                raise problem
            raise DataError(f"Its files cannot be read as bags. {name}: {problem}")
        if count == 1 and not self.options.files and len(self.names) > 3:
            measured = [column for column in self.usual[0].table.columns if not column.is_coded]
            if len(measured) < 2 and not self.odd:
                raise DataError(self._why_empty(self.names))

    def _is_like_the_bags(self, part: Part) -> bool:
        usual = self.usual[0].heading
        is_named = part.table.has_header
        return part.is_measured or (is_named and len(part.heading & usual) > len(usual) / 2)

    def content(self) -> Content:
        if not self.options.files:
            odd_files.check_one_format(list(self.found.hashes))
        kin = [part for part in self.odd if self._is_like_the_bags(part)]
        order = {name: place for place, name in enumerate(self.chosen)}
        parts = sorted(self.usual + kin, key=lambda part: order[part.names[0]])
        names = names_of(parts)
        is_lone_table = len(names) == 1 and not parts[0].is_measured
        join, tables = self._find_labels(names, is_lone_table)
        dropped = self._columns_of_a_few(kin, len(names))
        self._ask_about_the_rest(kin, join, tables, dropped)
        sizes = [size for part in parts for size in part.sizes]
        is_measured = all(part.is_measured for part in parts)
        with step(3, 4):
            table = stack(parts, self.usual[0], without=dropped)
        file = None
        if join and join.side.column:  # which is that of the lone table, before it was stacked
            own = table.columns[parts[0].table.position[join.side.column]]
            add_sheet(table, replace(join, side=replace(join.side, column=own)))
        elif join or not is_lone_table:
            if not table.has_header:
                table, sizes = name_columns(table, sizes)
            file = add_file_column(table, listing.ids_of(names), sizes)
            owners = np.repeat(np.arange(len(sizes)), sizes)
            if join:
                add_sheet(table, join, owners)
            add_subfolders(table, names, owners, join, self.request)
        self._tell(names)
        companions = {name: self.found.hashes[name] for name in names}
        if join and join.sheet.path:
            companions[path_from(self.path, join.sheet.path)] = quick_hash(join.sheet.path)
        return Content(
            table,
            companions=companions,
            is_one_bag=is_measured,
            file_column=file,
            labels_from=join.sheet.name if join else None,
            labels_key=join.key.name if join and not join.is_shared else None,
            left_out=listing.naming_any(self.skipped, self.options.leave_out),
            unread=tuple(n for n in self.names if n not in companions and listing.may_be_bag(n)),
        )

    def _find_labels(self, names: list[str], is_lone_table: bool) -> tuple[Join | None, set[str]]:
        """The join with the sheet of labels, and the names of all files like that sheet."""
        # Files that are damaged or left out still have their rows.
        taken = set(names)
        others = [name for name in (*self.found.hashes, *self.found.problems) if name not in taken]
        bags = [*names, *self.skipped]
        bags += [name for name in others if suffix_of(name) in self.suffixes]
        files = Side(Names(bags), listing.ids_of(names) + bags[len(names) :])

        def sides_for(sheet: Sheet) -> list[Side]:
            return [*(sides_of(self.usual[0].table, sheet) if is_lone_table else ()), files]

        taken.update(self.skipped)
        unchosen = [name for name in self.names if "/" not in name and name not in taken]
        candidates = [
            name
            for name in dict.fromkeys(others + unchosen)
            if suffix_of(name) in sheets.SHEET_SUFFIXES
        ]
        return sheets.among_files(self.path, candidates, sides_for, self.request)

    def _columns_of_a_few(self, kin: list[Part], count: int) -> set[str]:
        """Extra columns of a few files that lack nothing. They can only be left out."""
        usual, chosen = self.usual[0].heading, set(map(folded, self.options.ignore))
        wider = [part for part in kin if part.heading > usual and part.has_names]
        if len(wider) > max(1, count / 10):
            return set()
        for part in wider:
            own = zip(part.keys, part.table.columns, strict=True)
            extra = [column.name for key, column in own if key not in usual]
            note(f"Not used, as the other files lack it: {name_some(extra)} in {part.names[0]}.")
        return {key for part in wider for key in part.heading} - usual - chosen

    def _ask_about_the_rest(
        self, kin: list[Part], join: Join | None, tables: set[str], dropped: set[str]
    ) -> None:
        """Ask about the files that are meant as bags and cannot be used. Note the others."""
        labelled = set()
        if join and not join.side.column:
            labelled = {
                name for name, row in zip(join.side.names.names, join.rows, strict=True) if row >= 0
            }

        def matters(name: str) -> bool:
            suffix = suffix_of(name)
            if name in labelled or suffix not in sheets.SHEET_SUFFIXES:
                return True
            return suffix in self.suffixes and (not join or name in self.found.problems)

        def may_be_the_labels(name: str) -> bool:
            return not join and self.options.labels is None and suffix_of(name) != ".txt"

        odd = [part for part in self.odd if part.names[0] not in tables]
        differing = [
            part
            for part in odd
            if (part in kin or matters(part.names[0]))
            and part.heading - dropped != self.usual[0].heading
        ]
        problems = {
            name: problem
            for name, problem in self.found.problems.items()
            if name not in tables and (matters(name) or may_be_the_labels(name))
        }
        usual = names_of(self.usual)
        questions = odd_files.about_unreadable(problems, usual, self.request)
        questions += odd_files.about_differences(self.usual, differing, self.request)
        if questions:
            raise ChoiceNeeded(*questions)
        passed = names_of([part for part in odd if part not in kin])
        passed += [name for name in self.found.problems if name not in tables]
        if passed:
            note(f"Passed over, as no bag and no sheet that names the bags: {name_some(passed)}.")

    def _tell(self, names: list[str]) -> None:
        note_left_out(self.skipped)
        others = [name for name in self.names if not listing.is_data(name)]
        if others and not self.options.files:
            note(f"Passed over, as no data files: {name_some(others, 3)}.")
        used = set(names)
        notes = {text: [n for n in own if n in used] for text, own in self.found.notes.items()}
        notes = {text: own for text, own in notes.items() if own}
        for text, own in list(notes.items())[:_MOST_NOTES]:
            note(text if len(own) == len(names) else f"{name_some(own, 3)}: {text}")
        if rest := {name: 0 for own in list(notes.values())[_MOST_NOTES:] for name in own}:
            note(f"There are more such notes, on {counted(len(rest), 'file')}.")


def _weight(parts: list[Part]) -> tuple[int, bool, int]:
    """How likely files with the same columns are to be the bags, and not a sheet."""
    cells = sum(len(part.table) * len(part.table.columns) for part in parts)
    return len(names_of(parts)), parts[0].is_measured, cells


def path_from(folder: Path, path: Path) -> str:
    """A file's path from a folder, or its whole path if it is on another drive."""
    with suppress(ValueError):
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return path.resolve().as_posix()
