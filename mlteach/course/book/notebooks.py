"""A chapter, primer or sheet as the web shows it: to read, with nothing to run."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from mlteach.course.cells import widget_cells
from mlteach.course.recording import widget_html
from mlteach.course.refresh import is_folded, tags
from mlteach.course.release import LOADED
from mlteach.exercises.try_it import CHECKED
from mlteach.notebook.files import read_notebook

COMMENT = re.compile(r"(?s)<!--.*-->")
ANCHOR = re.compile(r"(\]\((?:[\w./]+\.ipynb)?#)([^)]+)")
ONLY_CHECKS = re.compile(r'\A((#.*\n)*check\("\w+"\)\Z|summary\(\)\Z|## Your score\n)')
HOW_TO_RUN = re.compile(r"(Run the (two|next \w+) cells|Write each answer in its cell)[^.]*\. ?")
READ_ONLY = "This page is for reading. To answer the questions and have them checked, open the \
notebook in [the course's JupyterLab](../docs/students.md)."


def _as_slug(link: re.Match[str]) -> str:
    """JupyterLab keeps a heading's capitals and punctuation in its anchor, and MyST drops them."""
    return link[1] + re.sub(r"[^\w-]", "", link[2].lower())


def _links(path: Path, site: Path) -> str:
    links = [f'<a href="{path.name}" download>Download the notebook</a>']
    if path.parent.name == "notebooks" and (site / "slides" / f"{path.stem}.html").exists():
        links.append(f'<a href="../slides/{path.stem}.html">Lecture slides</a>')
    return f'<div class="take-away">{" ".join(links)}</div>'


def for_reading(path: Path, site: Path) -> NotebookNode:
    """The notebook, with the recordings and the slides that `site` holds for it."""
    notebook, recordings = read_notebook(path), site / "recordings" / path.stem
    first = notebook.cells[0]
    title, _, opening = first.source.partition("\n")
    if path.parent.name == "exercises":
        opening = f"*{READ_ONLY}*\n{HOW_TO_RUN.sub('', opening)}"
        notebook.cells = [cell for cell in notebook.cells if not ONLY_CHECKS.match(cell.source)]
    elif recordings.exists():
        for index, name in widget_cells(notebook.cells).items():
            player = widget_html(recordings / name, f"../recordings/{path.stem}/{name}")
            notebook.cells[index].outputs = [new_output("display_data", {"text/html": player})]
    first.source = "\n\n".join([title, _links(path, site), opening])
    notebook.cells = [cell for cell in notebook.cells if not LOADED.search(cell.source)]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = ANCHOR.sub(_as_slug, COMMENT.sub("", cell.source))
        elif "try-it" in tags(cell):
            cell.source, cell.outputs = CHECKED.sub("", cell.source).strip(), []
        elif is_folded(cell):
            cell.metadata.tags = ["hide-input"]
        pictures = [o.get("metadata", {}).get("image/png", {}) for o in cell.get("outputs", [])]
        if alt := " ".join(picture["alt"] for picture in pictures if "alt" in picture):
            cell.metadata.mystnb = {"image": {"alt": alt}}  # myst-nb reads it only from here
    return notebook
