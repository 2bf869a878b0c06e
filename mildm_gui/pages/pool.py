"""A model's pool: its members, and the bags before and after mapping."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFrame

from mildm_core import io
from mildm_core.data.bands import label_bands
from mildm_core.data.dataset import Dataset
from mildm_core.data.projection import Picture
from mildm_core.model import Model
from mildm_core.model.trained import MAPPING_NOTICE
from mildm_core.progress import note
from mildm_core.reporting import figures
from mildm_core.reporting.tables import ReportTable
from mildm_gui import listings
from mildm_gui.exports import export
from mildm_gui.session import Session
from mildm_gui.widgets.basics import button, column, help_button, label, row, side_by_side
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.table import TablePanel

_Found = tuple[Model, Dataset | None, tuple[Picture, ...], tuple[str, ...]]


def _pictured(model: Model, dataset: Dataset) -> tuple[tuple[Picture, ...], tuple[str, ...]]:
    """The pictures, and the order of their colours. Numbers are coloured by a few ranges."""
    pictures = model.pictures(dataset)
    if dataset.target_kind == "classes":
        return pictures, dataset.classes
    bands, order = label_bands(dataset.label_values())
    band_of = dict(zip(dataset.labels, bands, strict=True))
    banded = (
        picture._replace(labels=tuple(band_of.get(own) or own for own in picture.labels))
        for picture in pictures
    )
    return tuple(banded), order


def _members_table(model: Model) -> ReportTable:
    table = listings.pool_table(model)
    if model.classes:
        return table
    return replace(table, header=["Label" if name == "Class" else name for name in table.header])


class PoolPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.shown: tuple[Model, Dataset] | None = None
        self.about = label()
        self.members = TablePanel(session, "Members of the pool")
        self.picture = Plot(session, "Before and after mapping")
        self.map_button = button("Export mapped bags…", self._export, tip=MAPPING_NOTICE)
        body = side_by_side(self.members, self.picture, 0.48)
        top = row(help_button("Pool"), self.about, self.map_button, grow=self.about)
        self.setLayout(column(top, body, margin=12, grow=body))

    def say(self, message: str) -> None:
        self.session.tasks.drop(self)
        self.shown = None
        self.about.setText(message)
        self.members.say("")
        self.picture.say("")
        self.map_button.setEnabled(False)

    def load(self, find: Callable[[], tuple[Model, Dataset | None]]) -> None:
        """`find` runs on a worker, and gives a model that maps, and any bags to picture."""

        def work() -> _Found:
            model, dataset = find()
            pictures, order = _pictured(model, dataset) if dataset else ((), ())
            return model, dataset, pictures, order

        self.say("Finding the pool…")
        task = self.session.tasks.start(
            work,
            self._show,
            lambda error: self.say(str(error)),
            ended=lambda: self.say("Cancelled.") if task.cancelled else None,
            title="Finding the pool",
            key=self,
        )

    def _show(self, found: _Found) -> None:
        model, dataset, pictures, order = found
        say = model.words.say
        self.map_button.setText(say("Export mapped bags…"))
        about = f"This is {model.name}, trained on all of {model.trained_on}."
        if model.has_pool:
            about += say(" Training bags separate better than new ones, having shaped the pool.")
            self.members.load(lambda: _members_table(model))
        else:
            self.members.say(f"{model.method} maps {model.words.bags} without a pool.")
        self.about.setText(about)
        if dataset is None:
            self.picture.say(say("Choose a file of bags to see them before and after mapping."))
            return
        self.shown = model, dataset
        self.map_button.setEnabled(True)
        self.picture.draw(lambda theme: figures.scatter_figure(pictures, theme, order), pictures)

    def _export(self) -> None:
        assert self.shown
        model, dataset = self.shown

        def write(path: Path) -> None:
            mapped = model.map(dataset, force=True)  # the bags on show have been let through
            mapped.save(path)
            if MAPPING_NOTICE in mapped.notes:
                note(MAPPING_NOTICE)

        suffixes = sorted(io.TABLE_SUFFIXES)  # ARFF first
        export(
            self,
            self.session,
            title="Export mapped bags",
            stem=f"{dataset.name} mapped",
            suffixes=suffixes,
            write=write,
        )
