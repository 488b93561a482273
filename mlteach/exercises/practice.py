"""Repeat a drill, with new numbers each time."""

import secrets
from typing import Any

from IPython.display import Markdown, display

from mlteach import drills
from mlteach.exercises.drill_question import Drawn, pose
from mlteach.exercises.judge import judge
from mlteach.exercises.student import show_verdict

_current: dict[str, Drawn] = {}


def practice(name: str = "", answer: Any = None, *, solution: bool = False) -> None:
    """Show a drill with new numbers; or check your `answer` to those, or show their `solution`.

    With no name, list the drills.
    """
    if not name:
        rows = [
            f"| {n} | {d.title} | `{d.name}` |" for n in drills.chapters() for d in drills.of(n)
        ]
        display(Markdown("\n".join(["| Chapter | Drill | Name |", "|---|---|---|", *rows])))
        return
    drill = drills.find(name)
    if answer is None and not solution:
        question = _current[name] = pose(drill, secrets.randbits(64))
        task = question.task.replace(f"`{name}`", "your answer")
        how = f'`practice("{name}", your_answer)`, or `practice("{name}", solution=True)`'
        display(Markdown(f"**{drill.title}.** {task}\n\nThen, in another cell, run {how}."))
        return
    if name not in _current:
        raise ValueError(f'There are no numbers yet. Run practice("{name}") first.')
    question = _current[name]
    if answer is not None:
        check = question.freeze()
        show_verdict(judge(check, question.outcomes(answer, check)))
    if solution:
        display(Markdown(question.worked))
