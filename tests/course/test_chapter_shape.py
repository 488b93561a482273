"""A chapter is short, keeps its reader busy, and can be read without its optional parts."""

import re
from itertools import accumulate

import pytest
from chapters import (
    CHAPTERS,
    PRIMERS,
    cells_of,
    is_action,
    names_bound,
    names_needed,
    with_depth,
    words,
)

from mlteach.course.cells import widget_name
from mlteach.course.refresh import DEEPER, is_folded, tags
from mlteach.exercises.try_it import ANSWER

each_lesson = pytest.mark.parametrize("path", [*CHAPTERS, *PRIMERS], ids=lambda p: p.stem)


def core(path):
    return [cell for cell, deeper in with_depth(cells_of(path)) if not deeper]


@each_lesson
def test_core_path_is_short_and_busy(path):
    cells, unbroken = core(path), 0
    assert sum(map(words, cells)) <= 3000
    assert sum("try-it" in tags(cell) for cell in cells) >= 6
    for cell in cells:
        unbroken = 0 if is_action(cell) else unbroken + words(cell)
        assert unbroken <= 600, f"nothing to do before the end of: {cell.source[:80]}"


@pytest.mark.parametrize("path", CHAPTERS[1:19], ids=lambda p: p.stem)
def test_two_widgets_and_the_first_comes_early(path):
    cells = core(path)
    read = list(accumulate(map(words, cells)))
    places = [so_far for cell, so_far in zip(cells, read, strict=True) if widget_name(cell)]
    assert len(places) >= 2 and places[0] <= read[-1] / 3


@each_lesson
def test_folds_have_a_label(path):
    for cell in cells_of(path):
        if is_folded(cell):
            assert cell.source.startswith("# "), "JupyterLab shows a folded cell's first line"
            assert not tags(cell) or tags(cell) == ["folded"], cell.source
        if cell.cell_type == "markdown" and re.search(r"(?m)^#+ Going deeper", cell.source):
            assert DEEPER.match(cell.source) and "\n" not in cell.source, "it needs its own cell"


@each_lesson
def test_nothing_depends_on_a_try_it_or_on_going_deeper(path):
    cells, optional = cells_of(path), {}
    for number, (cell, deeper) in enumerate(with_depth(cells)):
        if cell.cell_type != "code":
            continue
        sources = [cell.source]
        if "try-it" in tags(cell):
            sources.append(ANSWER.match(cells[number + 1].source)[1])
        for name in set().union(*map(names_needed, sources)) & optional.keys():
            assert deeper and optional[name] == "deeper", f"cell {number} needs {name}"
        for name in set().union(*map(names_bound, sources)):
            optional.pop(name, None)
            if "try-it" in tags(cell) or deeper:
                optional[name] = "try-it" if "try-it" in tags(cell) else "deeper"


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda p: p.stem)
def test_in_practice_uses_the_real_libraries(path):
    cells = core(path)
    start = next(i for i, cell in enumerate(cells) if "## In practice" in cell.source)
    recipe = "\n".join(cell.source for cell in cells[start:] if "recipe" in tags(cell))
    assert not any("recipe" in tags(cell) for cell in cells[:start])
    assert re.findall(r".*\bmlteach\b.*", recipe) in ([], ["from mlteach import datasets"])
    assert set(re.findall(r"(?<![\w.])datasets\.(\w+)", recipe)) <= {"path"}
    assert "import" in recipe
