"""The widgets as the chapters call them: where they stand, and that every setting works."""

import pytest
from chapters import CHAPTERS, cells_of
from nbformat.v4 import new_code_cell
from widget_examples import check_settings

from mlteach import plots, widgets
from mlteach.course.cells import run_cell, widget_cells, widget_name


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda p: p.stem)
def test_controls_change_the_picture_and_bring_it_back(path, monkeypatch):
    monkeypatch.setattr(plots, "show", lambda *args, **kwargs: None)  # nbval draws the figures
    cells, namespace = cells_of(path), {}
    for cell in cells[: max(widget_cells(cells)) + 1]:
        explorer = run_cell(cell, namespace)
        if widget_name(cell):
            check_settings(explorer)


def test_a_widget_must_end_its_cell():
    with pytest.raises(ValueError, match="vote_size must be the last line"):
        run_cell(new_code_cell("widgets.vote_size()\nprint(1)"), {})


def test_every_widget_is_in_a_chapter():
    placed = {widget_name(cell) for path in CHAPTERS for cell in cells_of(path)}
    assert set(dir(widgets)) - placed == set()
