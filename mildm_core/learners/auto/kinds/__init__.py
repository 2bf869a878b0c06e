"""Models of large bags, by how many instances of each kind they hold.

`levelling` puts the features on one footing, `background` learns the common kinds, `search` finds
the rare kinds that follow the labels, and `model` turns the shares of both into scores.
"""

from mildm_core.learners.auto.kinds.model import Kinds

__all__ = ["Kinds"]
