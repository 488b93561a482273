"""An exam: assemble it from the course's drills, and take the secrets out of its checks."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlteach import drills
from mlteach.exercises.authoring import Question
from mlteach.exercises.drill_question import Drawn, pose
from mlteach.exercises.frozen import Check, Checks
from mlteach.exercises.personal import VERSIONS
from mlteach.exercises.solution import Solution
from mlteach.exercises.values import leaves, plain
from mlteach.notebook.files import METADATA, write_notebook

OPENING = """# {}

Run the first cell. Enter your id in the second: it gives you your own numbers. Write each answer \
in its cell. `check` says only whether an answer can be read, not whether it is right."""


def assemble(path: Path, chapters: Sequence[str]) -> int:
    """Write a solution notebook with the drills of chapters such as "3" and "5-7". Count them."""
    if path.suffix != ".ipynb" or path.exists():
        raise ValueError(f"Give the name of a new .ipynb file for the solution, not {path}.")
    numbers: list[int] = []
    for text in " ".join(chapters).replace(",", " ").split():
        found = re.fullmatch(r"(\d\d?)(?:[-–](\d\d?))?", text)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise ValueError(f"{text!r} is neither a chapter, such as 8, nor a range, such as 5-7.")
        numbers += span
    chosen = [drill for chapter in dict.fromkeys(numbers) for drill in drills.of(chapter)]
    cells = [
        new_markdown_cell(OPENING.format(path.stem.replace("_", " ").capitalize())),
        new_code_cell("from mlteach.exercises import Draw, drawn, drill, lab, question, written"),
        new_code_cell("import numpy as np"),
    ]
    for number, drill in enumerate(chosen, 1):
        cells.append(new_markdown_cell(f"## {number}. {drill.title}"))
        cells.append(new_code_cell(f'drill("{drill.name}", points=1)'))
    write_notebook(path, new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA)))
    return len(chosen)


def drawn_for(sheet: str, question: Drawn, version: int) -> Drawn:
    """One of a drill's versions. A paper of another name has others."""
    seed = zlib.crc32(f"{sheet} {question.seed}".encode()) * VERSIONS + version
    with question.at_home():
        return pose(question.drill, seed, question.points)


def _sealed(sheet: str, question: Question, check: Check) -> Check:
    sealed = Check(check.name, check.points, [], check.forbid, check.cases and check.cases[:1])
    numeric = not check.cases and all(isinstance(v, float) for v in leaves(plain(question.answer)))
    sealed.reads = "numbers" if numeric else "anything"
    if isinstance(question, Drawn):
        sealed.tasks = [drawn_for(sheet, question, n).task for n in range(VERSIONS)]
    return sealed


def seal(solution: Solution, checks: Checks) -> Checks:
    """The checks of a paper: every version of each drill's statement, and nothing to judge by."""
    pairs = zip(solution.questions, checks.questions, strict=True)
    questions = [_sealed(solution.name, *pair) for pair in pairs]
    return Checks(checks.sheet, questions, checks.written, checks.data, exam=True)
