"""The choices about how bags are made from molecules or pictures."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFrame

from mildm_core.makers.registry import entry_of
from mildm_gui import glossary
from mildm_gui.opening import Opener
from mildm_gui.session import Opened, source_of
from mildm_gui.widgets.basics import Choice, button, explained, label, row, term


class MakingBar(QFrame):
    """Hidden for other data. A change reads the data again, and shows once that has worked."""

    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self.opener = opener
        self.kind = Choice("Instances", width=11)
        self.kind.textActivated.connect(lambda kind: self._change(instances=kind))
        self.scaffolds = explained(QCheckBox("Folds by scaffold"), glossary.meaning("Scaffold"))
        self.scaffolds.clicked.connect(lambda is_on: self._change(scaffolds=is_on))
        self.encoder = label("", "muted", wrap=False)
        self.other = button(
            "Another encoder…",
            lambda: opener.choose_encoder(self._opened),
            "link",
            glossary.meaning("Encoder"),
        )
        parts = self.kind, self.scaffolds, self.encoder, self.other
        self.setLayout(row(term("Instances", "muted"), *parts, None, spacing=12))

    def show_for(self, opened: Opened) -> None:
        self._opened, reading = opened, opened.dataset.reading()
        entry = entry_of(reading)
        self.setVisible(entry is not None)
        if entry is None:
            return
        kinds = list(entry.instances)
        self.kind.offer(kinds, kinds.index(str(reading.instances)))
        self.kind.setEnabled(len(kinds) > 1)
        self.scaffolds.setVisible(entry.has_scaffolds)
        self.scaffolds.setChecked(reading.scaffolds)
        self.encoder.setText(f"Described by {(reading.encoder or '')[-50:]}")
        for part in self.encoder, self.other:
            part.setVisible(entry.has_encoder)

    def _change(self, **choices: Any) -> None:
        self.show_for(self._opened)
        options = source_of(self._opened.dataset).options
        self.opener.read_again(self._opened, replace(options, **choices))
