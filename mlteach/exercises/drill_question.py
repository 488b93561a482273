"""Drills: routine questions whose numbers are drawn afresh for each student or each try."""

import sys
import zlib
from dataclasses import dataclass

import numpy as np

from mlteach import drills
from mlteach.drills.parts import Draw, Drill
from mlteach.exercises.authoring import PUBLIC_SEED, Question
from mlteach.exercises.values import digests, plain


@dataclass(kw_only=True)
class Drawn(Question):
    """A drill with one set of numbers."""

    drill: Drill
    seed: int
    task: str
    worked: str


def _distinct_draw(drill: Drill, seed: int) -> Draw:
    """Numbers on which the answer and each slip all differ, even when they are rounded."""
    rng = np.random.default_rng([seed, zlib.crc32(drill.name.encode())])
    for _ in range(200):
        if draw := drill.make(rng):
            values = [draw.answer, *draw.slips.values()]
            forms = [h for v in values for h in set(digests(plain(v), "", drill.decimals, 0.06))]
            if len(forms) == len(set(forms)):
                return draw
    raise ValueError(f"{drill.name}: in 200 draws, a slip always equals another or the answer.")


def pose(drill: Drill, seed: int, points: float = 0) -> Drawn:
    """The question that a drill asks with this seed's numbers."""
    draw = _distinct_draw(drill, seed)
    places = f" Give at least {drill.decimals} decimal place{'s' * (drill.decimals != 1)}."
    task = draw.statement.strip() + places * (drill.decimals > 0)
    return Drawn(
        *(drill.name, draw.answer, "drill", points, drill.hints, draw.slips),
        decimals=drill.decimals,
        drill=drill,
        seed=seed,
        task=task,
        worked=draw.solution.strip(),
    )


def drill(which: str | Drill, *, points: float = 1, seed: int = PUBLIC_SEED) -> None:
    """Declare a drill, of the course by its name or of your own. Another seed has other numbers.

    In the sheet, this cell becomes the statement, a cell for the answer, and its check.
    """
    namespace = sys._getframe(1).f_globals
    question = pose(drills.find(which) if isinstance(which, str) else which, seed, points)
    namespace[question.name] = question.answer
    namespace.setdefault("__questions__", {})[question.name] = question
    if namespace["__name__"] == "__main__":  # someone is reading the solution
        from IPython.display import Markdown, display

        display(Markdown(f"{question.task}\n\n**Solution.**\n\n{question.worked}"))
