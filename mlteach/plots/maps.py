"""Drawing for maps, on which only distances mean anything."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from mlteach._types import Array


def plane(ax: Axes, unit: str) -> None:
    """Give both axes one scale, so that a ruler reads the same in every direction."""
    ax.set(xlabel=f"map axis 1 ({unit})", ylabel=f"map axis 2 ({unit})")
    ax.set_aspect("equal", adjustable="datalim")


def named_points(ax: Axes, Z: Array, names: Iterable[str], unit: str) -> None:
    """A map with a name above each point."""
    ax.scatter(Z[:, 0], Z[:, 1], s=16, zorder=3)
    halo = [withStroke(linewidth=3, foreground="white")]  # keeps a name legible over a link
    for (x, y), name in zip(Z, names, strict=True):
        text = ax.annotate(name, (x, y), (0, 4), textcoords="offset points", ha="center")
        text.set(fontsize=8, path_effects=halo, zorder=2)
    ax.margins(0.1)
    plane(ax, unit)


def links(ax: Axes, Z: Array, graph: Array, colour: str = "0.6", width: float = 0.6) -> None:
    """A line between each pair of points that the symmetric Boolean matrix `graph` marks."""
    ends = Z[np.argwhere(np.triu(graph))]
    ax.add_collection(LineCollection(list(ends), colors=colour, linewidths=width, zorder=1))
