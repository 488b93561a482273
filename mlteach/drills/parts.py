"""What a drill is written with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Draw:
    """One set of numbers. The statement and the worked solution are Markdown.

    `slips` maps what a tutor would say to the wrong value that earns it.
    """

    statement: str
    answer: Any
    slips: Mapping[str, Any]
    solution: str


@dataclass(frozen=True)
class Drill:
    """`make` takes a NumPy Generator. It may return None to have the numbers drawn again."""

    name: str
    title: str
    make: Callable[[np.random.Generator], Draw | None]
    hints: Sequence[str] = ()
    decimals: int = 2


def drawn(
    title: str, *, hints: Sequence[str] = (), decimals: int = 2
) -> Callable[[Callable[[np.random.Generator], Draw | None]], Drill]:
    """Make a drill of a function. The function's name is that of the student's answer."""
    return lambda make: Drill(make.__name__, title, make, hints, decimals)


def listed(values: Iterable[float]) -> str:
    """Numbers for a sentence, such as "3, 0.5, -2"."""
    return ", ".join(f"{value:g}" for value in values)
