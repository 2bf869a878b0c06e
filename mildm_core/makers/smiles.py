"""Knowing a SMILES by its look, so that no table has to wait for a chemistry library."""

import re

_ATOM = r"Cl|Br|[BCNOPSFI]|[bcnops]|\*|\[\d*[A-Za-z*][\w@+\-:]*\]"
_SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\.()\d]|%\d\d|->|<-)*(?: \|.*\|)?")
_ORGANIC = re.compile(r"[Cc](?!l)|\[")
_NAME = re.compile(r"[A-Za-z]{1,4}[-.]?\d+")
"""Such as C1, NC12 or S-3, which would open a ring and never close it."""


def looks_like_smiles(text: str) -> bool:
    if not (_SMILES.fullmatch(text) and _ORGANIC.search(text)) or _NAME.fullmatch(text):
        return False
    bare = re.sub(r"\[.*?\]| \|.*", "", text)
    rings = re.findall(r"%\d\d|\d", bare)
    if any(rings.count(ring) % 2 for ring in set(rings)) or bare.count("(") != bare.count(")"):
        return False
    # Aromatic atoms are in rings, so "con" and "pos" are words.
    return bool(rings) or not re.search(r"[bcnops]", bare)
