"""Read a chapter as its reader meets it."""

import ast
import dis
import re
from pathlib import Path

import nbformat

from mlteach.course.cells import widget_name
from mlteach.course.refresh import DEEPER, tags

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("notebooks/*.ipynb"))
PRIMERS = sorted(set(ROOT.glob("primers/*.ipynb")) - {ROOT / "primers/glossary.ipynb"})


def cells_of(path):
    return nbformat.read(path, 4).cells


def with_depth(cells):
    """Each cell, and whether JupyterLab folds it under "Going deeper"."""
    folded_below = 0
    for cell in cells:
        text = re.sub(r"(?s)```.*?```", "", cell.source) if cell.cell_type == "markdown" else ""
        level = min(map(len, re.findall(r"(?m)^(#+) ", text)), default=9)
        if level <= folded_below:
            folded_below = 0
        yield cell, bool(folded_below)
        if found := DEEPER.match(text):
            folded_below = len(found[1])


def words(cell):
    """The words in sight. A formula counts as one."""
    if cell.cell_type != "markdown":
        return 0
    text = re.sub(
        r"(?s)<details>.*?</details>|<!--.*?-->|\]\([^)]*\)|## Sources.*", "", cell.source
    )
    text = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", "x", text)
    return sum(any(c.isalnum() for c in word) for word in text.split())


def is_action(cell):
    return "try-it" in tags(cell) or bool(widget_name(cell))


def names_bound(source):
    """The global names that code assigns or defines. Imports are harmless to repeat."""
    code = compile(source, "cell", "exec")
    tree, stored = (
        ast.parse(source),
        {i.argval for i in dis.get_instructions(code) if i.opname == "STORE_NAME"},
    )
    return stored - {
        (a.asname or a.name).split(".")[0] for a in ast.walk(tree) if isinstance(a, ast.alias)
    }


def names_needed(source):
    """The global names that code reads before it has assigned them."""
    stored, needed = set(), set()

    def visit(code):
        for step in dis.get_instructions(code):
            if step.opname == "STORE_NAME":
                stored.add(step.argval)
            elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in stored:
                needed.add(step.argval)
            elif isinstance(step.argval, type(code)):
                visit(step.argval)

    visit(compile(source, "cell", "exec"))
    return needed
