"""An example plug-in. This module is imported at every start, so it holds only the entry."""

from mildm_core.catalog import Entry, Option

ENTRY = Entry(
    name="Quantile",
    summary="Replaces each bag with a quantile of each feature.",
    target="mildm_quantile.mapping:QuantileMapping",
    kind="mapping",
    options=(Option("level", "Level", "0.5 is the median.", "float", 0.5, 0, 1),),
)
