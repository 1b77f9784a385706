"""Telling two shoes of one pattern apart, by their size, wear and damage."""

from vestigia.shoeprint.wear.comparison import WearComparison, compare_wear

__all__ = ["WearComparison", "compare_wear"]
