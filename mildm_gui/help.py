"""The Help window: a short guide and the glossary, with a search."""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from mildm_core import __version__
from mildm_gui import glossary
from mildm_gui.widgets.basics import button, column, label, row


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help and glossary")
        self.resize(720, 600)
        self.search = QLineEdit(placeholderText="Look up a term, such as AUC")
        self.search.setAccessibleName("Search the help")
        self.search.textChanged.connect(self._show)
        self.text = QTextBrowser()
        self.text.setAccessibleName("Help")
        self.text.document().setDocumentMargin(12)
        close = button("Close", self.accept)
        close.setAutoDefault(False)
        version = label(f"MILDM {__version__}. Free software under the MIT licence.", "muted")
        self.setLayout(column(self.search, self.text, row(version, close, grow=version), margin=16))
        self._show("")

    def _show(self, wanted: str) -> None:
        found = glossary.search(wanted) if wanted.strip() else glossary.source()
        self.text.setMarkdown(found or "No term matches.")
        cursor, block = QTextCursor(self.text.document()), self.text.document().begin()
        while block.isValid():  # Qt sets Markdown's headings tight against the text above
            if (style := block.blockFormat()).headingLevel():
                style.setTopMargin(14)
                cursor.setPosition(block.position())
                cursor.setBlockFormat(style)
            block = block.next()
