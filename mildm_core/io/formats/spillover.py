"""Compensating a cytometer's events for the light that each dye spills into other channels."""

import re
from collections.abc import Mapping

import numpy as np

from mildm_core.io.tables.matrices import row_blocks
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note

_COMPENSATED = re.compile(r"(fj)?comp[-_ ].+|<.+>", re.I)
"""How FlowJo names the channels that it exports compensated. It leaves the matrix in the file."""

_WORST_CONDITION = 1e7
"""Past this, inverting the matrix would leave none of float32's digits."""


def compensate(events: np.ndarray, keywords: Mapping[str, str], channels: list[str]) -> None:
    """Apply the file's spillover matrix in place, or say why it was not applied."""
    written = keywords.get("spillover", "").strip() or keywords.get("spill", "").strip()
    if written in ("", "0"):
        if keywords.get("comp", "").strip():
            _note_unapplied("is in an old form that does not name its channels")
        return
    try:
        names, spillover = _parsed(written)
    except ValueError:
        _note_unapplied("is incomplete")
        return
    if np.array_equal(spillover, np.eye(len(names))):
        return
    positions = [found for name in names if (found := _position(name, channels)) is not None]
    if any(map(_COMPENSATED.fullmatch, channels)):
        note("The channels were exported compensated, so they were not compensated again.")
    elif len(set(positions)) < len(names):
        _note_unapplied("names channels that the file does not have")
    elif not np.isfinite(spillover).all() or np.linalg.cond(spillover) > _WORST_CONDITION:
        _note_unapplied("cannot tell the dyes apart")
    else:
        unmixing = np.linalg.inv(spillover)  # a row for each dye: measured = true @ spillover
        for part in row_blocks(events):
            checkpoint()
            events[part, positions] = events[part, positions] @ unmixing
        note("The events were compensated with the spillover matrix that is stored with them.")


def _parsed(written: str) -> tuple[list[str], Floats]:
    count, *cells = (cell.strip() for cell in written.rstrip(",").split(","))
    size = int(count)
    return cells[:size], np.array(cells[size:], dtype=np.float64).reshape(size, size)


def _position(name: str, channels: list[str]) -> int | None:
    if name in channels:
        return channels.index(name) if channels.count(name) == 1 else None
    return int(name) - 1 if name.isdecimal() and 1 <= int(name) <= len(channels) else None


def _note_unapplied(reason: str) -> None:
    note(
        f"A spillover matrix {reason}, so its events were not compensated. If they need to be, "
        "export them compensated from your cytometry program."
    )
