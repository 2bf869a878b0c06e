"""The choices about a file's columns and values, in words."""

from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from mildm_core.data.source import ReadOptions, Source
from mildm_core.makers.registry import entry_of
from mildm_core.support.phrases import listed, said
from mildm_core.support.words import Words

_MOST_NAMED = 20


def what_a_bag_is(words: Words) -> str:
    """The one place where the user's words meet those of the field."""
    if words == Words():
        return (
            "In multi-instance learning, a label belongs to a bag of instances, and only the "
            "instances have features."
        )
    return (
        f"In the terms of multi-instance learning, each {words.bag} is a bag, which has the label, "
        f"and its {words.instances} are the instances, which have the features."
    )


def reading_choices(
    reading: ReadOptions | None, words: Words, source: Source | None = None
) -> Iterator[str]:
    """`source` adds the choices that held for those files only, such as their sheet of labels."""
    if reading:
        yield from _columns(reading, words)
        yield from _values(reading)
        yield from _making(reading, words)
    if source:
        options = source.options
        if options.labels:
            yield f"Labels were joined from {PureWindowsPath(options.labels).name}."
        yield from _naming("Only these files were read", options.files)
        yield from _naming(words.say("Bags left out"), options.leave_out)


def _naming(lead: str, names: Sequence[str]) -> list[str]:
    return [f"{lead}: {listed(names, _MOST_NAMED)}."] if names else []


def _columns(reading: ReadOptions, words: Words) -> Iterator[str]:
    roles = {
        f"named the {words.bags}": reading.bag_column,
        "gave the label": reading.label_column,
        "gave the groups": reading.group_column,
    }
    if known := [f"{column} {role}" for role, column in roles.items() if column]:
        yield f"Of the columns, {listed(known)}."
    if reading.sheet:
        yield f"The data was that of {reading.sheet}."
    if reading.bag_ids == "runs":
        yield words.say("Each run of rows with one id was a bag.")
    elif reading.bag_ids not in (None, "whole"):
        yield said(words, t"A bag was the rows whose ids share {_part(reading.bag_ids)}.")
    if reading.bag_within:
        yield f"Ids started again within each {reading.bag_within}."
    if reading.group_ids:
        yield said(words, t"A group was the bags whose ids share {_part(reading.group_ids)}.")
    if reading.own_groups:
        yield words.say("A bag without a group was a group of its own.")
    yield from _naming("Columns that were not used as features", reading.ignore)
    yield from _naming("Columns that were kept as features by choice", reading.keep)
    if reading.keep_positions:
        yield "Coordinates were used as features."
    if reading.no_questions:
        yield "Doubtful columns and values were taken as they stood."


def _making(reading: ReadOptions, words: Words) -> Iterator[str]:
    if (entry := entry_of(reading)) is None:
        return
    if text := entry.methods.get(str(reading.instances)):
        yield text
    if reading.encoder:
        name = PureWindowsPath(reading.encoder).name if _is_folder(reading) else reading.encoder
        yield f"The encoder was {name} (SHA-256 of its weights: {reading.encoder_hash})."
    yield words.say("Copies of a bag were kept on one side of every test.")
    if reading.scaffolds:
        yield words.say("So were bags with the same Bemis-Murcko scaffold.")


def _is_folder(reading: ReadOptions) -> bool:
    return bool(PureWindowsPath(str(reading.encoder)).root)


def _part(way: str | None) -> str:
    return "all but their last part" if way == "stem" else f"part {way}"


def _values(reading: ReadOptions) -> Iterator[str]:
    yield from _naming("Values counted as missing", reading.missing)
    yield from _naming("Values counted as 0", reading.zero)
    yield from _naming("Values confirmed as real", reading.keep_value)
    yield from _naming("Labels renamed", reading.rename_class)
    if reading.cut_at is not None:
        yield f"The label was cut into two classes: below {reading.cut_at:g}, and the rest."
    if reading.compensated:
        yield "The events were taken to be compensated already."
