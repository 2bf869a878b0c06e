"""The part of an id that several ids share, such as the patient in HE_P07 or the image in img3_x0.

A way of cutting is "stem", for the id without its last part, or numbers of parts: "2" or "1-2".
"""

import re
from collections.abc import Iterator
from functools import partial

from mildm_core.io.roles.partitions import same_partition
from mildm_core.io.tables.table import Categories, each

FILE_ENDING = re.compile(
    r"(?:\.(?:png|jpe?g|(?:ome\.|qp)?tiff?|svs|ndpi|mrxs|scn|czi|vsi|dcm|nii|wav|sdf|"
    r"[ct]sv|txt|xls[xm]?|ods|parquet|pq|fcs|lmd|h5|hdf5?|np[yz]|pth?|mat|arff|gz)){1,3}$",
    re.I,
)
_MARKS = r"\s_.#:/\\+(\[-"
_AFTER_MARK = re.compile(rf"(.*[^{_MARKS}])[{_MARKS}]+[^{_MARKS}]+", re.S)
_AFTER_DIGIT = re.compile(r"(.*\d)[^\W\d_]+\d*", re.S)
_PART = re.compile(rf"[^{_MARKS}]+")
_MOST_PARTS = 6
_SAMPLED_IDS = 200


def _stem(name: str) -> str:
    """P07 for P07_2, P07-left and P07b."""
    if len(name) > 200:  # no id that a person made, and slow to search
        return name
    found = _AFTER_MARK.fullmatch(name) or _AFTER_DIGIT.fullmatch(name)
    return found[1] if found else name


def cut(name: str, way: str) -> str:
    """An id with too few parts stays whole."""
    name = FILE_ENDING.sub("", name)
    if way == "stem":
        return _stem(name)
    numbers = [int(number) for number in way.split("-")]
    parts = list(_PART.finditer(name))
    if numbers[-1] > len(parts):
        return name
    return name[parts[numbers[0] - 1].start() : parts[numbers[-1] - 1].end()]


def cut_ids(ids: Categories, way: str) -> Categories:
    return ids.renamed(each(partial(cut, way=way), ids.values))


def in_words(way: str) -> str:
    """Follows a column's name, or "the id"."""
    if way == "stem":
        return "without its last part"
    return f"cut to its {'parts' if '-' in way else 'part'} {way}"


def shared_parts(ids: Categories) -> Iterator[tuple[str, Categories]]:
    """Each different way of cutting that some ids share, but not all. The stem comes first."""
    names = (FILE_ENDING.sub("", name) for name in ids.values[:_SAMPLED_IDS])
    count = min([_MOST_PARTS, *(len(_PART.findall(name)) for name in names)])
    leading = [f"1-{last}" for last in range(2, count)]
    single = [str(number) for number in range(1, count + 1) if count > 1]
    found: list[Categories] = []
    for way in "stem", *single, *leading:
        shortened = cut_ids(ids, way)
        is_shared = 2 <= shortened.distinct() <= 0.8 * ids.distinct()
        if is_shared and not any(same_partition(shortened.codes, seen.codes) for seen in found):
            found.append(shortened)
            yield way, shortened
