"""Reading an FCS file from a cytometer: one bag, with an instance for each event.

FlowIO parses the keywords. NumPy reads the events, since FlowIO masks integers byte by byte in
Python, ignores $TOT, guesses at unknown byte orders and gives float64.
"""

import re
from collections import Counter
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np

from mildm_core.io.formats.candidate import Candidate, Parse, failing_as_damaged, row_number
from mildm_core.io.formats.spillover import compensate
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Content, Table, check_width
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import find_name

_SIGNATURE = re.compile(rb"FCS\d\.\d {4}[ \d]{16}")
_HEADER_BYTES = 58
_BYTE_ORDERS = {"1,2,3,4": "<", "1,2": "<", "4,3,2,1": ">", "2,1": ">"}
_NUMBER_TYPES = {("F", 32): "f4", ("D", 64): "f8"} | {
    ("I", 8 * size): f"u{size}" for size in (1, 2, 4, 8)
}
_EXACT_IN_FLOAT32 = 2**24
_EXPORT_AGAIN = "Export it from your cytometry program as FCS 3.1 or CSV."
_ID = r"(#|id|no|nr|num|number|index|idx)"
_DOUBTS = {
    naming.CLOCK: naming.RECORDING_TIME,
    rf"events?|index|(orig(inal)?)?(event|cell){_ID}|eventcount(er)?": "it numbers the events",
    rf"(orig(inal)?)?(file|sample){_ID}?\d?|(batch|group){_ID}?": (
        "it says which file or sample the event came from"
    ),
}


class _DataSet(NamedTuple):
    start: int
    flow: Any
    """FlowIO's account of it. The keywords in `text` are in lower case and have no $."""


def claim(file: Candidate) -> Parse | None:
    return partial(read_fcs, file.request) if _SIGNATURE.match(file.signature) else None


def read_fcs(request: Request) -> Content:
    # In memory, no declared offset can make FlowIO read more than there is, or leak a handle.
    content = request.path.read_bytes()
    with failing_as_damaged(), np.errstate(all="ignore"):
        data_set = _chosen(_data_sets(content), request.options.sheet)
        flow = data_set.flow
        check_width(flow.channel_count)
        channels = [flow.channels[number + 1] for number in range(flow.channel_count)]
        columns = _columns(channels)
        matrix = _scaled(_events(content, data_set), flow, columns)
        if not (request.options.compensated or request.like.compensated):
            compensate(matrix, flow.text, [channel["pnn"].strip() for channel in channels])
    return Content(Table(columns, matrix, row_number("Event")), is_one_bag=True)


def _data_sets(content: bytes) -> list[_DataSet]:
    from flowio import FlowData

    found, start = [], 0
    while True:
        checkpoint()
        with BytesIO(content) as file:
            flow = FlowData(
                file, only_text=True, ignore_offset_discrepancy=True, nextdata_offset=start
            )
        found.append(_DataSet(start, flow))
        if (distance := int(flow.text.get("nextdata", 0))) <= 0:
            return found
        start += distance


def _chosen(data_sets: list[_DataSet], wanted: str | None) -> _DataSet:
    if len(data_sets) == 1:
        return data_sets[0]
    names = [f"Data set {number + 1}" for number in range(len(data_sets))]
    if wanted is not None and (position := find_name(wanted, names)) is not None:
        return data_sets[position]
    first, second, *others = (data_set.flow for data_set in data_sets)
    is_lmd = first.version == "2.0" != second.version and first.event_count == second.event_count
    if wanted is None and is_lmd and not others:
        note("The events are stored twice, as in LMD files. The first copy (FCS 2.0) was read.")
        return data_sets[0]
    raise ChoiceNeeded(which("Which of the data sets holds the events?", "sheet", names))


def _doubt(name: str) -> str:
    bare = re.sub(r"[^\w#]|_", "", name.lower())
    return next((doubt for words, doubt in _DOUBTS.items() if re.fullmatch(words, bare)), "")


def _columns(channels: list[dict[str, Any]]) -> list[Column]:
    detectors = [channel["pnn"].strip() for channel in channels]
    # The "marker" of Time may hold the length of the run, which differs from file to file.
    markers = [
        detector if _doubt(detector) else channel["pns"].strip() or detector
        for detector, channel in zip(detectors, channels, strict=True)
    ]
    if not all(name.isprintable() for name in "".join(markers + detectors).split()):
        raise EOFError
    uses, columns = Counter(markers), []
    seen: Counter[str] = Counter()
    for marker, detector in zip(markers, detectors, strict=True):
        name = f"{marker} ({detector})" if uses[marker] > 1 and marker != detector else marker
        seen[name] += 1
        if seen[name] > 1:
            name = f"{name} ({seen[name]})"
        doubt = _doubt(marker)
        columns.append(Column(name, is_measured=not doubt, doubt=doubt))
    return columns


def _event_type(flow: Any) -> np.dtype:
    text = flow.text
    if text.get("mode", "L").strip().upper() != "L":
        raise DataError(f"It holds histograms, not single events. {_EXPORT_AGAIN}")
    order, fields = _BYTE_ORDERS.get(text["byteord"].replace(" ", "")), []
    for number in range(1, flow.channel_count + 1):
        kind = text.get(f"p{number}datatype", flow.data_type).strip().upper()  # as of FCS 3.2
        stored = kind != "A" and _NUMBER_TYPES.get((kind, int(text[f"p{number}b"])))
        if not order or not stored:
            raise DataError(f"Its numbers are stored in a way that is not read. {_EXPORT_AGAIN}")
        fields.append((str(number), order + stored))
    return np.dtype(fields)


def _events(content: bytes, data_set: _DataSet) -> np.ndarray:
    """The header and the keywords both say where the events are, and $TOT tells which is right."""
    flow = data_set.flow
    event = _event_type(flow)
    size = flow.event_count * event.itemsize
    spans = [(flow.header["data_start"], flow.header["data_stop"])]
    if flow.version != "2.0":
        spans.append((int(flow.text["begindata"]), int(flow.text["enddata"])))
    if size == 0 and all(last - first <= 1 for first, last in spans):
        return np.empty(0, event)
    # Many instruments put the end one byte out.
    starts = {first for first, last in spans if abs(last + 1 - first - size) <= 1}
    if size <= 0 or len(starts) != 1 or (start := starts.pop()) < _HEADER_BYTES:
        raise EOFError
    return np.frombuffer(content, event, flow.event_count, data_set.start + start)


def _scaled(events: np.ndarray, flow: Any, columns: list[Column]) -> np.ndarray:
    """The stored values on a linear scale, without the amplifiers' gain."""
    channels = [(events[str(n)], flow.channels[n]) for n in range(1, len(columns) + 1)]
    needs_float64 = any(
        channel["pnr"] > _EXACT_IN_FLOAT32 and column.is_measured
        if values.dtype.kind == "u"
        else values.itemsize == 8
        for column, (values, channel) in zip(columns, channels, strict=True)
    )
    matrix = np.empty((len(events), len(columns)), np.float64 if needs_float64 else np.float32)
    for position, (values, channel) in enumerate(channels):
        checkpoint(position / len(columns))
        (decades, lowest), top, gain = channel["pne"], channel["pnr"], channel["png"]
        is_integer = values.dtype.kind == "u"
        if is_integer and top > 1:  # the bits above the range may hold anything
            bits = min((int(top) - 1).bit_length(), 8 * values.itemsize)
            values = values & ((1 << bits) - 1)
        if decades > 0 and (is_integer or flow.version < "3.1"):  # later floats are always linear
            values = lowest * 10 ** (decades / top * values.astype(np.float64))
        elif gain not in (0, 1) and columns[position].is_measured:
            values = values.astype(np.float64) / gain
        matrix[:, position] = values
    return matrix
