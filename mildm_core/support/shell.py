"""Writing a command so that a shell takes its arguments as text."""

import re
import shlex
import sys
from collections.abc import Sequence

_SAFE_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")
_EXPANDED_IN_DOUBLE_QUOTES = re.compile(r'[%$`"!“”„]')


def shell_line(arguments: Sequence[str]) -> str:
    """For this system's shell."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    return " ".join(map(windows_word, arguments))


def windows_word(argument: str) -> str:
    """In double quotes, which both cmd and PowerShell understand, where those keep it text.

    Otherwise in PowerShell's single quotes, since cmd has no way to keep % or a quote as text.
    """
    if _SAFE_ON_WINDOWS.fullmatch(argument):
        return argument
    if _EXPANDED_IN_DOUBLE_QUOTES.search(argument) or argument.endswith("\\"):
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", argument) + "'"
    return f'"{argument}"'
