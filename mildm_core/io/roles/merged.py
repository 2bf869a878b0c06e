"""Filling in what merged cells leave in a saved table: a value, and then empty cells below it."""

import numpy as np

from mildm_core.io.roles.ids import FEWEST_TO_JUDGE
from mildm_core.io.roles.traits import sample_of
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.numerics import Ints, is_sparse
from mildm_core.progress import note
from mildm_core.support.wording import name_some

_FEWEST_GAPS = 3


def fill_merged_cells(table: Table, bag: Column, owners: Ints) -> None:
    """Change the table where a column has a value only on the first row of a bag, or of a group."""
    if is_sparse(table.matrix):
        return
    columns = [c for c in table.columns if c is not bag and not (c.faults or c.is_joined)]
    has_gaps = np.isnan(sample_of(table, columns)).mean(axis=0) > 0.25
    gapped: dict[Column, np.ndarray] = {}
    for column, is_gapped in zip(columns, has_gaps, strict=True):
        if column.is_coded:
            filled = table.categories(column).codes >= 0
        elif is_gapped:
            filled = ~np.isnan(table.values(column))
        else:
            continue
        if not column.is_feature and 0 < filled.sum() <= len(table) - _FEWEST_GAPS:
            gapped[column] = filled
    divisions = [owners]
    for column, filled in gapped.items():
        if _heads_groups(table, column, filled, bag):
            divisions.insert(0, np.cumsum(filled) - 1)
    changed = []
    for division in divisions if gapped else []:
        first_rows = np.unique(division, return_index=True)[1]
        for column, filled in list(gapped.items()):
            gaps = np.count_nonzero(filled[first_rows][division]) - filled.sum()
            if filled.sum() == filled[first_rows].sum() and gaps >= _FEWEST_GAPS:
                table.set_values(column, table.values(column)[first_rows][division])
                changed.append(column.name)
                del gapped[column]
    if changed:
        note(f"Filled in from the cell above, as merged cells are: {name_some(changed)}.")


def _heads_groups(table: Table, column: Column, filled: np.ndarray, bag: Column) -> bool:
    """Whether a column such as the patient names each run of bags once, at its top."""
    is_outer = table.position[column] < table.position[bag]
    if not (filled[0] and (is_outer or naming.hint(column.name) in naming.ID_HINTS)):
        return False
    ids = table.categories(bag).codes
    starts_bag = (np.diff(ids, prepend=-2) != 0) & (ids >= 0)
    return bool(
        FEWEST_TO_JUDGE
        <= table.categories(column).distinct()
        == filled.sum()
        <= starts_bag.sum() / 1.5
        and starts_bag[filled].all()
    )
