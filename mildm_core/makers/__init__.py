"""Bag makers, which turn raw items such as molecules and pictures into bags."""

from mildm_core.makers.base import BagMaker, Item, Made, MakerEntry

__all__ = ["BagMaker", "Item", "Made", "MakerEntry"]
