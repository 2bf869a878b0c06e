"""Step 1: what the open files hold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFrame, QTabWidget

from mildm_core import io
from mildm_core.data.bands import label_bands
from mildm_core.data.projection import Picture, instance_picture
from mildm_core.reporting import figures
from mildm_gui import glossary, listings
from mildm_gui.exports import export
from mildm_gui.opening import Opener
from mildm_gui.pages.data_features import DataFeatures
from mildm_gui.pages.making import MakingBar
from mildm_gui.session import Opened, Session, identity_of, source_of, title_of
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import (
    Choice,
    View,
    button,
    card,
    column,
    framed,
    label,
    page_layout,
    row,
    side_by_side,
    term,
)
from mildm_gui.widgets.notices import NoteList, Notice
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.run_bar import RunBar
from mildm_gui.widgets.table import TablePanel
from mildm_gui.widgets.typing_dialog import TypingDialog
from mildm_gui.widgets.wording import Wording

_SIMPLE = 260, 200
"""Pixels: room enough for a plain bar chart."""


class PositiveChoice(Choice):
    """A file's positive class, which is always shown and can always be changed."""

    def __init__(self, session: Session) -> None:
        super().__init__("Positive class", width=10)
        self.opened: Opened | None = None
        self.textActivated.connect(
            lambda name: self.opened and session.set_positive(self.opened, name)
        )

    def show_for(self, opened: Opened) -> None:
        self.opened = opened
        classes, positive = opened.dataset.classes, opened.dataset.positive
        self.setEnabled(positive is not None)
        if positive is None:
            self.offer(["each in turn" if len(classes) > 2 else "none"])
        else:
            self.offer(classes, classes.index(positive))


class _Overview(View):
    def __init__(self, page: DataPage) -> None:
        super().__init__()
        self.page = page
        self.balance = Plot(page.session, "Class balance", _SIMPLE)
        self.sizes = Plot(page.session, "Bag sizes", _SIMPLE)
        self.scatter = Plot(page.session, "Picture of the instances", (400, 280))
        line = row(self.balance, self.sizes, self.scatter, margin=12, spacing=20)
        for position, share in enumerate((2, 2, 3)):
            line.setStretch(position, share)
        self.setLayout(line)

    def refresh(self) -> None:
        dataset, about = self.page.opened

        coloured = dataset
        if dataset.target_kind == "numbers":
            values, name = dataset.label_values(), dataset.label_column or "Label"
            bands, order = label_bands(values)
            coloured = replace(dataset, labels=bands, classes=order, target_kind="classes")
            self.balance.rename("Spread of the labels")
            self.balance.draw(lambda t: figures.label_histogram_figure(values, t, name, dataset))
        else:
            self.balance.rename("Class balance")
            self.balance.draw(lambda t: figures.class_balance_figure(about.classes, t, dataset))

        def draw(picture: Picture) -> None:
            self.scatter.draw(
                lambda theme: figures.scatter_figure(picture, theme, coloured.classes), [picture]
            )

        self.sizes.draw(lambda theme: figures.bag_sizes_figure(dataset.bags.sizes, theme, dataset))
        self.scatter.say("Drawing…")
        self.page.session.tasks.start(
            lambda: instance_picture(coloured),
            done=draw,
            failed=lambda error: self.scatter.say(str(error)),
            key=self,
        )


class _Browser(View):
    def __init__(self, page: DataPage) -> None:
        super().__init__()
        self.page = page
        self.bags = TablePanel(page.session, "Bags")
        self.instances = TablePanel(page.session, "Instances of the chosen bag")
        self.bags.chosen.connect(self._show_bag)
        self.bags.loaded.connect(self.bags.choose_first)
        self.item = Plot(page.session, "As it was read", (400, 280))
        shown = framed(row(self.instances, self.item))
        self.setLayout(column(side_by_side(self.bags, shown, 0.33), margin=12))

    def refresh(self) -> None:
        self._dataset = dataset = self.page.opened.dataset
        self.item.setVisible(dataset.items is not None)
        self.instances.setVisible(dataset.items is None)
        self.bags.say("")
        self.bags.load(lambda: listings.bags_table(dataset))

    def _show_bag(self, position: int) -> None:
        dataset = self._dataset
        if dataset.items:
            self.item.draw(lambda theme: figures.raw_item_figure(dataset, position, theme))
        else:
            self.instances.load(lambda: listings.instances_table(dataset, position))


class DataPage(QFrame):
    def __init__(
        self,
        session: Session,
        opener: Opener,
        choose_files: Callable[[], object],
        choose_folder: Callable[[], object],
    ) -> None:
        super().__init__()
        self.session = session
        self.wording = worded = Wording()
        self.files = Choice("Open data", width=18)
        self.files.activated.connect(self._refresh)
        self.files.setMinimumWidth(90)
        why = "Compare the methods on several data sets at once."
        adding = (
            button(
                "Add files…", lambda: opener.open(opener.choose("Add files"), add=True), "link", why
            ),
            button(
                "Add a folder…",
                lambda: opener.open(opener.choose_folder("Add a folder"), add=True),
                "link",
                why,
            ),
        )
        closing = button("Close", lambda: session.replace_file(self.opened, None), "link")
        opening = button("Open…", choose_files), button("Open a folder…", choose_folder)
        title = label("Data", "title", wrap=False)
        header = row(title, self.files, *adding, closing, None, *opening)
        self.run_bar = RunBar(
            session, button("Choose methods", lambda: session.step_wanted.emit(Step.EXPERIMENT))
        )
        names = "Bags", "Instances", "Features", "Classes"
        self.counts = {name: label("", "figure", wrap=False) for name in names}
        self.positive = PositiveChoice(session)
        tiles = [
            column(row(worded.term(name, "muted"), None), count, spacing=0)
            for name, count in self.counts.items()
        ]
        tiles.append(column(row(term("Positive class", "muted"), None), self.positive, spacing=3))
        self.span = label("", "figure", wrap=False)
        tiles.append(column(row(label("Labels", "muted", wrap=False), None), self.span, spacing=0))
        self._tiles = list(map(framed, tiles))
        facts = row(*self._tiles, spacing=24)
        for position in range(len(tiles)):
            facts.setStretch(position, 2 if position == len(tiles) - 1 else 1)
        self.origin = label("", "muted")
        self.origin.setMinimumWidth(100)
        self.reading_button = button(
            "Columns, bags and classes…",
            lambda: opener.change_reading(self.opened),
            "link",
            "Change how the data is read: leave out features or bags, and rename or merge classes.",
        )
        worded(self.reading_button)
        naming = button("Words…", self.ask_for_words, "link", glossary.meaning("Words"))
        saving = button("Save as…", self.save_as, "link", "Convert the data to ARFF, CSV or Excel.")
        origin = row(self.origin, self.reading_button, naming, saving, grow=self.origin)
        self.making = MakingBar(opener)
        self.notice = Notice()
        self.labels_button = button(
            "Choose a sheet of labels…", lambda: opener.choose_labels(self.opened), "primary"
        )
        self.notice.line.addWidget(self.labels_button)
        self.overview, self.browser, self.notes = _Overview(self), _Browser(self), NoteList()
        self.features = DataFeatures(session, lambda: self.opened.dataset)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the data")
        self.tabs.addTab(self.overview, "Overview")
        self.tabs.addTab(self.browser, "Bags")
        self.tabs.addTab(self.features, "Features")
        self.tabs.addTab(self.notes, "Notes")
        worded.tab(self.tabs, self.browser)
        parts = (
            header,
            card(facts, origin, self.making, spacing=6),
            self.notice,
            self.tabs,
            self.run_bar,
        )
        self.setLayout(page_layout(*parts, grow=self.tabs))
        self._listed: Sequence[object] = []
        self._shown: object = None
        session.data_changed.connect(self._files_changed)

    @property
    def opened(self) -> Opened:
        return self.session.files[self.files.currentIndex()]

    def _files_changed(self) -> None:
        listed = [identity_of(dataset) for dataset in self.session.datasets]
        added = [at for at, each in enumerate(listed) if each not in self._listed]
        current = added[0] if added else min(self.files.currentIndex(), len(listed) - 1)
        self._listed = listed
        sources = map(source_of, self.session.datasets)
        self.files.offer([title_of(Path(each.path), each.options) for each in sources], current)
        if listed:
            self._refresh()

    def _refresh(self) -> None:
        dataset, about = self.opened
        say = dataset.words.say
        is_reworded = dataset.words != self.wording.words
        self.wording.use(dataset.words)
        counts = about.bags, about.instances, about.features, len(about.classes)
        for words, count in zip(self.counts.values(), counts, strict=True):
            words.setText(f"{count:,}")
        self.positive.show_for(self.opened)
        self.making.show_for(self.opened)
        *_, classes, positive, numbers = self._tiles
        for tile in classes, positive, numbers:
            tile.setVisible((tile is numbers) == bool(about.span))
        if about.span:
            self.span.setText(f"{about.lowest_label:g} to {about.highest_label:g}")
        columns = {say("Bag names"): dataset.bag_column, "Labels": dataset.label_column}
        columns["Groups"] = dataset.reading().group_column
        origins = [f"{what} come from “{name}”." for what, name in columns.items() if name]
        if dataset.bag_column == "":
            origins.insert(0, say("Each file is a bag."))
        self.origin.setText(" ".join(origins))
        self.notes.list(about.notes, "Nothing odd was found in this data.")
        self.tabs.setTabText(3, f"Notes ({len(about.notes)})" if about.notes else "Notes")
        self.labels_button.setVisible(not dataset.has_labels)
        if not dataset.has_labels:
            self.notice.say(
                say("This data has no labels to learn from. Choose a sheet with a row for each bag")
                + ": its name and its label. To have a model label it, choose it in the Predict "
                "step.",
                "warning",
            )
        else:
            self.notice.say_first(about.notes, "info", "Notes")
        if is_reworded or self._shown is not dataset.bags:
            self._shown = dataset.bags
            self.overview.invalidate()
            self.browser.invalidate()
        # A made feature, such as an encoder's, is nothing that a user would look up.
        self.tabs.setTabVisible(self.tabs.indexOf(self.features), dataset.items is None)
        self.features.invalidate()

    def ask_for_words(self) -> None:
        words = self.opened.dataset.words
        TypingDialog(
            self,
            "Your words for this data",
            "A bag has one label and holds many instances, as a patient has one diagnosis and "
            "many cells. The window and the reports will use your words.",
            {"Call a bag": words.bag, "Call an instance": words.instance},
            lambda bag, instance: self.session.set_words(self.opened, bag, instance),
        ).open()

    def save_as(self) -> None:
        dataset = self.opened.dataset
        export(
            self,
            self.session,
            title="Save the data as",
            stem=f"{dataset.name} copy",
            suffixes=io.WRITE_SUFFIXES,
            write=lambda path: io.write(dataset, path),
        )
