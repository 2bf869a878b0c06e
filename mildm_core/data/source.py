"""Where a data set came from, and the choices with which it was read."""

import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from math import isfinite
from numbers import Number, Real
from pathlib import Path

from mildm_core.support.errors import SettingsError
from mildm_core.support.wording import counted
from mildm_core.support.words import Words, typed_word
from mildm_core.target import TASKS

_ID_CUT = re.compile(r"stem|(?:1-)?[1-9]")


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices about a file. Each field is also a command-line flag.

    A column is given by its name, in any letter case, or by its number from 1.

    Parameters
    ----------
    bag_column : str, optional
        The column that says which bag a row belongs to. "" says that a file is one bag.
    label_column : str, optional
        The column of the labels. "" says that the file has none.
    group_column : str, optional
        The column of the groups, such as patients. "" says that the bags are in no groups.
    ignore : sequence of str
        Columns to leave out.
    positive : str, optional
        The class that is looked for.
    encoding : str, optional
        The encoding of a text file.
    keep : sequence of str
        Columns to use as features although they look like names, row numbers or labels.
    decimal : {".", ","}, optional
        The decimal mark of a table.
    sheet : str, optional
        The sheet of a workbook, or the variable of a MATLAB file.
    bag_ids : str, optional
        A bag is the rows with the same "whole" id, or each of the "runs" of rows with one id, or
        the rows whose ids have the same "stem" (all but the last part) or parts ("2", "1-2").
    bag_within : str, optional
        A column within each value of which the ids start again.
    group_ids : str, optional
        Bags whose ids have the same stem or parts, written as above, are a group.
    own_groups : bool, default False
        A bag whose group is empty is a group of its own.
    missing, zero : sequence of str
        Values, such as -999 or <LOD, that count as missing, or as 0.
    keep_value : sequence of str
        Values that are real although they look like stand-ins.
    task : {"classification", "regression"}, optional
        Whether a label of numbers holds classes, or is to be learned as a number.
    match : sequence of str
        For a model's features that the file calls otherwise, texts such as "column=feature".
    no_questions : bool, default False
        Take doubtful columns and values as they stand, with a note on each.
    labels : str or path, optional
        A table with a row for each bag: its label, and perhaps its group and covariates. By default
        one is looked for in a folder, and among a workbook's sheets. "" says that there is none.
    labels_sheet : str, optional
        The sheet that holds the labels, in that table's workbook or else in the data's.
    join : str, optional
        The column of the labels that names the bags, or "column of the data=column of the labels".
    files : sequence of str
        The files of a folder that are bags, by their paths in it or by patterns such as "*.fcs".
    leave_out : sequence of str
        Bags to leave out, by their ids. A folder's bags also go by their files' paths in it.
    rename_class : sequence of str
        Texts such as "old=new". Classes that get the same name become one. A numeric label
        such as >100 can be given a value in this way.
    cut_at : float, optional
        Makes two classes of a numeric label: below this value, and the rest, which is positive.
    keep_positions : bool, default False
        A table's coordinates, such as centroids, are features.
    compensated : bool, default False
        The events of FCS files are compensated already, so their spillover matrix is not applied.
    bag_word, instance_word : str, optional
        What the window and reports call a bag and an instance, such as "patient" and "cell".
        By default, what the data calls them. A plural or a first capital is put right.
    instances : str, optional
        What to make of raw items: "atoms" or "conformers" of molecules, or "patches" of pictures.
        "rows" says that a table's rows are the instances, although it has a column of SMILES.
    scaffolds : bool, default False
        Molecules with the same scaffold are a group.
    encoder : str or path, optional
        For pictures, a model's name on the Hugging Face hub, or the folder that holds it.
    encoder_hash : str, optional
        The SHA-256 that the encoder's weights must have.
    """

    bag_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    ignore: tuple[str, ...] = ()
    positive: str | None = None
    encoding: str | None = None
    keep: tuple[str, ...] = ()
    decimal: str | None = None
    sheet: str | None = None
    bag_ids: str | None = None
    bag_within: str | None = None
    group_ids: str | None = None
    own_groups: bool = False
    missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()
    keep_value: tuple[str, ...] = ()
    task: str | None = None
    match: tuple[str, ...] = ()
    no_questions: bool = False
    labels: str | None = None
    labels_sheet: str | None = None
    join: str | None = None
    files: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    rename_class: tuple[str, ...] = ()
    cut_at: float | None = None
    keep_positions: bool = False
    compensated: bool = False
    bag_word: str | None = None
    instance_word: str | None = None
    instances: str | None = None
    scaffolds: bool = False
    encoder: str | None = None
    encoder_hash: str | None = None

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self) if each.default == ()):
            given = getattr(self, name)
            if isinstance(given, Mapping):
                given = [f"{old}={new}" for old, new in given.items()]
            several = [given] if isinstance(given, str | Number | Path) else given or ()
            object.__setattr__(self, name, tuple(map(str, several)))
        for name in "labels", "encoder":
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, os.fspath(path))
        if self.cut_at is not None and not (
            isinstance(self.cut_at, Real) and isfinite(self.cut_at)
        ):
            raise SettingsError(f"The value to cut the labels at must be a number: {self.cut_at}.")
        if self.cut_at is not None:
            object.__setattr__(self, "cut_at", float(self.cut_at))
        for name in "bag_column", "label_column", "group_column", "bag_within":
            if type(column := getattr(self, name)) is int:  # a DataFrame's column may be called 0
                object.__setattr__(self, name, str(column))
        for name, others in ("bag_ids", ["whole", "runs"]), ("group_ids", []):
            way = getattr(self, name)
            if way is not None and way not in others and not _ID_CUT.fullmatch(str(way)):
                words = ", ".join([*others, "stem"])
                raise SettingsError(
                    f"{name} must be {words}, or parts such as 2 or 1-2: not {way}."
                )
            object.__setattr__(self, name, way and str(way))
        if self.task not in (None, *TASKS):
            raise SettingsError(f"The task must be {' or '.join(TASKS)}, not {self.task}.")
        if self.task == "regression" and self.cut_at is not None:
            raise SettingsError("Either learn the label as a number, or cut it into two classes.")
        for name in "bag_word", "instance_word":
            object.__setattr__(self, name, typed_word(getattr(self, name)))
        Words.typed(self.bag_word, self.instance_word)  # which refuses one word for both

    def flags(self, prefix: str = "") -> list[str]:
        """The same choices as a command's arguments.

        Parameters
        ----------
        prefix : str, optional
            Goes before each flag's name.

        Returns
        -------
        list of str
        """
        arguments = []
        for name, given in asdict(self).items():
            for value in given if isinstance(given, tuple) else [given]:
                if value is not None and value is not False:
                    arguments += as_flag(prefix + name, value)
        return arguments


def as_flag(name: str, value: object) -> list[str]:
    """A field of `ReadOptions` or of the settings as a command's arguments."""
    flag = "--" + name.replace("_", "-")
    if value is True:
        return [flag]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


@dataclass(frozen=True)
class Source:
    """The files that a data set came from: enough to read it again and to notice a change.

    Parameters
    ----------
    path : str
        The main file or the folder, which is the one to give to `read`.
    sha256 : str
        The main file's hash. A folder's is that of its companions' hashes.
    options : ReadOptions
        The choices that it was read with.
    companions : tuple of (str, str)
        The other files that were read, such as a folder's bags or a sheet of labels: each one's
        path from `folder`, and its XXH3 hash. The paths are relative so that the files can move
        together.
    is_folder : bool
        Whether `path` is a folder.
    unread : tuple of str
        The folder's other data files, so that one which comes later is known as new.
    """

    path: str
    sha256: str
    options: ReadOptions = field(default_factory=ReadOptions)
    companions: tuple[tuple[str, str], ...] = ()
    is_folder: bool = False
    unread: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Source {self.path!r}, with {counted(len(self.companions), 'other file')}>"

    def with_words(self, words: Words) -> Source:
        """The same files, to be read with these words for a bag and an instance."""
        options = replace(self.options, bag_word=words.bag, instance_word=words.instance)
        return replace(self, options=options)

    @property
    def folder(self) -> Path:
        """The folder itself, or that of the main file."""
        return Path(self.path) if self.is_folder else Path(self.path).parent

    @property
    def files(self) -> tuple[tuple[Path, str], ...]:
        """Every file's path and hash, the main file or the folder first."""
        others = (
            (Path(os.path.normpath(self.folder / name)), digest) for name, digest in self.companions
        )
        return (Path(self.path), self.sha256), *others

    @property
    def hashes(self) -> tuple[str, ...]:
        """Equal for sources with the same content, wherever they are."""
        return self.sha256, *(digest for _, digest in self.companions)
