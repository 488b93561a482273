"""Run a chapter, and keep its widgets and figures as pictures that a page can show without Python.

A widget is one background, and for each setting only the pixels that differ from it.
"""

import contextlib
import hashlib
import html
import io
import itertools
import json
import math
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from mlteach import plots
from mlteach.course.cells import numbers_in, run_cell, widget_cells
from mlteach.notebook.files import read_notebook
from mlteach.plots.output import pixels
from mlteach.widgets.controls import Control
from mlteach.widgets.engine import HEADLINE_PIXELS, Explorer

MOST_SETTINGS = 200  # of one widget
SAMPLES = 4  # that a "new sample" button goes round
HALL_PIXELS, HALL_TEXT = 1780, 1.2  # a slide's figure: its width, and how much its labels grow


def _cited(control: Control, prose: str) -> set[int]:
    """The start, the ends and quarters, and each setting whose number the prose gives."""
    labels = control.describe()["options"]
    if control.kind == "menu":
        return {*range(len(labels))}
    if control.kind not in ("slider", "player"):
        return {0, 1, len(labels) - 1}
    numbers = numbers_in(prose)
    named = {i for i, label in enumerate(labels) if label.replace(",", "").lstrip("-") in numbers}
    return {control.index, *named, *(quarter * (len(labels) - 1) // 4 for quarter in range(5))}


def settings_to_record(explorer: Explorer, prose: str) -> list[list[int]]:
    """For each control, its options; thinned, if there are too many, but never the cited ones."""
    controls = list(explorer.controls.values())
    kept = [[*range(SAMPLES if c.kind == "sample" else len(c.options))] for c in controls]
    cited = [_cited(control, prose) for control in controls]
    while math.prod(map(len, kept)) > MOST_SETTINGS:
        spare = [[i for i in each if i not in c] for each, c in zip(kept, cited, strict=True)]
        if not any(spare):
            break
        # A player's steps and a point's examples: the first matter most, the second least.
        worth = [{"player": 0.4, "points": 2.0}.get(c.kind, 1.0) for c in controls]
        at = max(range(len(kept)), key=lambda i: worth[i] * len(kept[i]) * bool(spare[i]))
        gaps = dict(zip(kept[at][1:-1], np.subtract(kept[at][2:], kept[at][:-2]), strict=True))
        kept[at].remove(min(reversed(spare[at]), key=lambda i: gaps.get(i, math.inf)))
    return kept


def _changed(picture: Any, background: Any) -> Image.Image:
    """The pixels that differ, in a palette of their own. The rest are transparent."""
    moved, result = picture != background, np.zeros_like(picture)
    if moved.any():
        strip = Image.frombytes("RGBA", (moved.sum(), 1), picture[moved].tobytes()).convert("RGB")
        strip = strip.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
        result[moved] = np.asarray(strip.convert("RGBA")).view(np.uint32).ravel()
    return Image.frombytes("RGBA", picture.shape[::-1], result.tobytes())


def record_widget(explorer: Explorer, prose: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    controls, kept = list(explorer.controls.values()), settings_to_record(explorer, prose)
    top = round(HEADLINE_PIXELS * explorer.density)  # the page writes the headline, as text
    canvas: Any = explorer.figure.canvas

    def drawn() -> Any:
        return np.asarray(canvas.buffer_rgba()).view(np.uint32)[top:, :, 0]

    described = []
    for control, indices in zip(controls, kept, strict=True):
        labels = control.describe()["options"]
        if control.kind == "points":
            labels = ["as in the data", *(f"moved to place {i}" for i in range(1, len(labels)))]
        options, start = [labels[i] for i in indices], indices.index(control.index)
        described.append(
            {"kind": control.kind, "label": control.label, "options": options, "start": start}
        )
        control.on_change = lambda: None
    canvas.restore_region(explorer.background)
    background = drawn().copy()
    whole = pixels(explorer.figure)
    whole.crop((0, top, *whole.size)).save(folder / "base.webp", lossless=True)
    files: dict[bytes, int] = {}
    frames = []
    for setting in itertools.product(*kept):
        for control, index in zip(controls, setting, strict=True):
            control.index = index
        explorer.paint()
        if (key := hashlib.sha1(drawn().tobytes()).digest()) not in files:
            files[key] = len(files)
            picture = _changed(drawn(), background)
            picture.save(folder / f"{files[key]}.webp", lossless=True, method=1, quality=10)
        frames.append([files[key], explorer.headline])
    spec = {"alt": explorer.alt, "width": explorer.width, "size": background.shape[::-1]}
    spec |= {"controls": described, "frames": frames}
    (folder / "recording.json").write_text(json.dumps(spec), "utf-8")


def widget_html(folder: Path, address: str) -> str:
    """A recording, for a page that loads `player.js` and reaches its folder at `address`."""
    text = (folder / "recording.json").read_text("utf-8")
    spec, at = json.loads(text), 0
    for control in spec["controls"]:
        at = at * len(control["options"]) + control["start"]
    (file, headline), (width, height) = spec["frames"][at], spec["size"]
    size = f'width="{width}" height="{height}" loading="lazy"'
    script = text.replace("<", r"\u003c")  # inline, since file:// allows no fetch
    return f"""<div class="recorded" data-folder="{address}" style="--width: {spec["width"]}px">
<script type="application/json">{script}</script>
<div class="headline mathjax_ignore" aria-live="polite">{html.escape(headline)}</div>
<div class="stack"><img src="{address}/base.webp" alt="" {size}>\
<img class="frame" src="{address}/{file}.webp" alt="{html.escape(spec["alt"])}" {size}></div>
</div>"""


def figure_file(title: str) -> str:
    return f"{hashlib.sha1(title.encode()).hexdigest()[:10]}.webp"


def _save_for_a_hall(fig: Figure, path: Path) -> None:
    """With larger labels, and without the title, which the slide has as text."""
    texts = [text for legend in fig.legends for text in legend.get_texts()]
    for ax in fig.axes:
        texts += [ax.xaxis.label, ax.yaxis.label, *ax.get_xticklabels(), *ax.get_yticklabels()]
        texts += legend.get_texts() if (legend := ax.get_legend()) else []
    for text, size in [(text, float(text.get_fontsize())) for text in texts]:
        text.set_fontsize(size * HALL_TEXT)
    fig.set_dpi(HALL_PIXELS / max(fig.get_figwidth(), 2 * fig.get_figheight()))
    fig.canvas.draw()
    pixels(fig).save(path, lossless=True, method=1, quality=10)


def record_chapter(
    path: Path, folder: Path, titles: Collection[str] = (), notes: Mapping[str, str] | None = None
) -> None:
    """Record each widget, and each figure whose title starts with one of these.

    `notes` holds what a lecturer says of each widget, so that the settings in it are kept too.
    """
    matplotlib.use("Agg")
    cells, folder = read_notebook(path).cells, folder.resolve()
    widgets, waiting = widget_cells(cells), set(titles)
    folder.mkdir(parents=True, exist_ok=True)

    def show(fig: Figure, title: str, *, alt: str) -> None:
        for start in [start for start in waiting if title.startswith(start)]:
            _save_for_a_hall(fig, folder / figure_file(start))
            (folder / figure_file(start)).with_suffix(".json").write_text(json.dumps([title, alt]))
            waiting.remove(start)

    namespace: dict[str, Any] = {"display": print}
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(patch.object(plots, "show", show))
        for index, cell in enumerate(cells):
            if not waiting and index > max(widgets, default=0):
                break
            if explorer := run_cell(cell, namespace):
                near = [
                    c.source for c in cells[max(index - 2, 0) : index + 5] if c.cell_type != "code"
                ]
                prose = " ".join([*near, (notes or {}).get(widgets[index], "")])
                record_widget(explorer, prose, folder / widgets[index])
