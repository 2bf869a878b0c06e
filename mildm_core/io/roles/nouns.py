"""What the data itself calls a bag and an instance.

A wrong word misleads more than our own does, so only known nouns are taken.
"""

import re
from collections.abc import Iterator, Sequence

from mildm_core.data.features import InstanceColumn
from mildm_core.io.request import suffix_of
from mildm_core.io.roles.settling import Roles
from mildm_core.io.tables import naming
from mildm_core.support.wording import plural, singular, thing_in
from mildm_core.support.words import Words

_WHOLES = (
    "animal article assay biopsy bird book chemical child colony compound culture customer "
    "document donor drug embryo gene image lesion ligand mouse molecule organoid participant "
    "patient peptide person photo picture plant plate protein rat recording review sample scan "
    "scene sequence slide song specimen subject tissue tumor tumour video visit volunteer well"
)
_PARTS = (
    "atom cell conformation conformer event fragment frame isoform nucleus paragraph particle "
    "passage patch pixel pose region residue segment sentence slice spectrum spot tile voxel"
)
_SHORT = {"mol": "molecule", "cpd": "compound", "cmpd": "compound", "img": "image"}
_SHORT |= {"subj": "subject", "conf": "conformation"}
_NOUNS = {noun: noun for noun in f"{_WHOLES} {_PARTS}".split()} | _SHORT

_JOINED_ID = re.compile(r"(?:id|name|number)$")
_NUMBERED = re.compile(r"([A-Za-z]+)[ _-]?\d+")
_CYTOMETRY = {".fcs", ".lmd"}


def words_for(roles: Roles, describing: Sequence[InstanceColumn]) -> Words:
    """The user's words, or else those of the training data, or else those that the data uses."""
    bag, instance = roles.options.bag_word, roles.options.instance_word
    for_bags, for_instances = [roles.like.bag_word], [roles.like.instance_word]
    if not roles.is_new:
        for_bags += _bag_nouns(roles)
        for_instances += _instance_nouns(roles, describing)
    bag = bag or next((noun for noun in for_bags if noun and noun != instance), Words.bag)
    instance = instance or next((n for n in for_instances if n and n != bag), Words.instance)
    return Words(bag, instance)


def _bag_nouns(roles: Roles) -> Iterator[str | None]:
    # A column whose ids are cut, such as mol1_conf2, names something smaller than the bags.
    is_whole = roles.options.bag_ids in (None, "whole", "runs")
    names = []
    if roles.bag and is_whole:
        names.append(roles.content.labels_key if roles.has_bag_in_each_file else roles.bag.name)
    # Where a patient has several slides, "patient" is the word for a group.
    groups, count = roles.groups, len(roles.bags.values)
    is_shared = roles.group and groups and groups.distinct() < count
    group = _noun_in(roles.group.group_of or roles.group.name) if roles.group else None
    for noun in *map(_noun_in, names), _common_prefix(roles.bags.values):
        yield None if is_shared and noun == group else noun


def _instance_nouns(roles: Roles, describing: Sequence[InstanceColumn]) -> Iterator[str | None]:
    if _CYTOMETRY & set(map(suffix_of, [roles.request.name, *roles.content.companions])):
        yield "cell"
    for column in describing:
        if column.holds_names:
            yield _noun_in(column.name)
            yield _common_prefix(column.schema.values)
    # A study called "cells" says what it holds. One called "cell_line_study" does not.
    last = naming.words_of(roles.request.stem)[-1:]
    yield from (noun for noun in _PARTS.split() if (plural(noun),) == last)


def _noun_in(name: str | None) -> str | None:
    """Such as "patient" for PatientID, patientid or "Patient no"."""
    *_, last = thing_in(name).removesuffix(" file").split()
    return _NOUNS.get(singular(last)) or _NOUNS.get(_JOINED_ID.sub("", last))


def _common_prefix(names: Sequence[str]) -> str | None:
    """Such as "patient" for patient01, patient02 and so on."""
    sample = names[:: 1 + len(names) // 1000]
    prefixes = {found[1].lower() if (found := _NUMBERED.fullmatch(n)) else "" for n in sample}
    return _NOUNS.get(prefixes.pop()) if len(prefixes) == 1 else None
