"""What the training bags looked like, to notice new ones that a model cannot speak for.

A bag is judged by where *most* of its instances lie. A few unusual ones are what multi-instance
learning looks for, and raise no doubt.
"""

from mildm_core.data.norms.norms import Norms

__all__ = ["Norms"]
