"""ID3 and C4.5: trees with a branch for each level of a nominal column."""

from mlteach.tree.multiway import growth, pruning
from mlteach.tree.multiway.growth import grow_multiway

__all__ = ["grow_multiway", "growth", "pruning"]
