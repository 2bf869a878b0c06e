"""The light and dark themes."""

from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from mildm_gui import preferences

CHOICES = ("system", "light", "dark")

_COLOURS = {
    "window": ("#f4f6f8", "#16191e"),
    "sidebar": ("#e9edf2", "#101317"),
    "card": ("#ffffff", "#1f232a"),
    "stripe": ("#f7f9fb", "#242931"),
    "border": ("#d8dee6", "#343b46"),
    "edge": ("#8994a3", "#6b7686"),
    "text": ("#1c2530", "#e6e9ee"),
    "muted": ("#576372", "#a2acba"),
    "faint": ("#98a2b0", "#667080"),
    "accent": ("#1766c2", "#2f74d0"),
    "accent_hover": ("#1257a8", "#3f83dd"),
    "focus": ("#0a3466", "#cfe3fc"),
    "link": ("#1766c2", "#85b8f7"),
    "selection": ("#dceafb", "#26405f"),
    "warning": ("#fdf3dc", "#3a3118"),
    "error": ("#fde7e5", "#442324"),
    "success": ("#e1f4e8", "#1c3627"),
    "alert": ("#b3261e", "#ff9a91"),
}
_ROLES = {
    "Window": "window",
    "WindowText": "text",
    "Base": "card",
    "AlternateBase": "stripe",
    "Text": "text",
    "Button": "card",
    "ButtonText": "text",
    "Highlight": "selection",
    "HighlightedText": "text",
    "ToolTipBase": "card",
    "ToolTipText": "text",
    "PlaceholderText": "muted",
    "Link": "link",
}


def resource(name: str) -> str:
    return Path(str(files("mildm_resources")), name).as_posix()


def chosen() -> str:
    return str(preferences.store().value("theme", "system"))


def is_dark() -> bool:
    """Of the theme now in use."""
    return QApplication.palette().window().color().lightness() < 128


def colour(name: str) -> QColor:
    light, dark = _COLOURS[name]
    return QColor(dark if is_dark() else light)


def apply(choice: str | None = None) -> None:
    """Switch to one of `CHOICES`, or to the remembered one."""
    if choice:
        preferences.store().setValue("theme", choice)
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    use_dark = {"light": False, "dark": True}.get(chosen(), system_is_dark)
    colours = {name: dark if use_dark else light for name, (light, dark) in _COLOURS.items()}
    palette = QPalette(QColor(colours["card"]), QColor(colours["window"]))
    for role, name in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(colours[name]))
        if name == "text":
            palette.setColor(palette.ColorGroup.Disabled, palette.ColorRole[role], colours["faint"])
    size = QApplication.font().pointSizeF()
    sizes = {"large": f"{size * 1.15:.1f}pt", "huge": f"{size * 1.7:.1f}pt"}
    sheet = Template(Path(resource("style.qss")).read_text("utf-8"))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setPalette(palette)
    app.setStyleSheet(sheet.substitute(colours | sizes, folder=resource("")))
