"""Ceilings on pools of the default size. The forecast reads them without loading any method."""

DEFAULT_POOL_CEILING = 1000
"""For pools that would otherwise grow with the number of bags, unless σ² is given."""

MOST_SOURCE_BAGS = 5 * DEFAULT_POOL_CEILING
"""With more bags than this, MILDM scores the instances of only so many, unless σ² is given."""

MOST_MAPPED_VALUES = 2**27
"""No default pool makes training bags × members larger than this."""
