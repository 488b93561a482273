"""Read and run a chapter's cells without a kernel."""

import ast
import re
from typing import Any

from nbformat import NotebookNode

from mlteach.course.refresh import tags
from mlteach.widgets.engine import Explorer

_WIDGET = re.compile(r"\bwidgets\.(\w+)\(")


def numbers_in(text: str) -> set[str]:
    """Without signs, thousands separators or trailing zeros: "-1,200.50" gives "1200.5"."""
    found = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)(\{,\}|,)(?=\d{3}\b)", "", text))
    return {number.rstrip("0").rstrip(".") if "." in number else number for number in found}


def widget_name(cell: NotebookNode) -> str:
    """The widget that a cell calls, if any."""
    return found[1] if cell.cell_type == "code" and (found := _WIDGET.search(cell.source)) else ""


def widget_cells(cells: list[NotebookNode]) -> dict[int, str]:
    """The name of the widget in each cell that has one. A second call of `name` is `name-2`."""
    names: dict[int, str] = {}
    for index, cell in enumerate(cells):
        if widget := widget_name(cell):
            count = 1 + sum(name.partition("-")[0] == widget for name in names.values())
            names[index] = widget + f"-{count}" * (count > 1)
    return names


def run_cell(
    cell: NotebookNode, namespace: dict[str, Any], *, build_widget: bool = True
) -> Explorer | None:
    """Run a code cell, unless it is a try-it, and return its widget if it has one."""
    if widget := widget_name(cell):
        *before, call = map(ast.unparse, ast.parse(cell.source).body)
        if widget not in _WIDGET.findall(call):
            raise ValueError(f"widgets.{widget} must be the last line of its cell.")
        exec("\n".join(before), namespace)
        return eval(call, namespace) if build_widget else None
    if cell.cell_type == "code" and "try-it" not in tags(cell):
        exec(cell.source, namespace)
    return None
