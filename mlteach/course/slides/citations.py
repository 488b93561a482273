"""What a deck can cite from its chapter, found by how it starts."""

import ast
import re
from pathlib import Path

from mlteach.course.cells import numbers_in, widget_cells
from mlteach.course.refresh import is_folded, tags
from mlteach.notebook.files import read_notebook

_DEFINITION = re.compile(r"(?ms)^(?:@\w+\n)*(?:def|class) (\w+).*?(?=^\n*(?:@|def |class |````))")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _titles(source: str) -> list[str]:
    """The titles given to `plots.show`, up to the first part that is computed."""
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    titles = [call.args[1] for call in calls if ast.unparse(call.func) == "plots.show"]
    starts = [title.values[0] if isinstance(title, ast.JoinedStr) else title for title in titles]
    return [str(start.value) for start in starts if isinstance(start, ast.Constant)]


class Chapter:
    """For each kind of citation, `things` maps what may be cited to its content."""

    def __init__(self, path: Path) -> None:
        self.path, cells = path, read_notebook(path).cells
        kinds = ("figure", "picture", "equation", "widget", "source", "code", "output", "sound")
        self.things: dict[str, dict[str, str]] = {kind: {} for kind in kinds}
        self.things["widget"] = {name: name for name in widget_cells(cells).values()}
        seen = []
        for cell in cells:
            seen.append(re.sub(r'"[\w+/=]{80,}"', "", cell.source))
            if cell.cell_type == "markdown":
                for tex in re.findall(r"(?s)\$\$(.+?)\$\$", cell.source):
                    self.things["equation"][_squeezed(tex)] = tex.strip().rstrip(".,")
                continue
            self.things["figure"] |= {title: title for title in _titles(cell.source)}
            data = [output.get("data", {}) for output in cell.outputs]
            texts = [
                o.get("text") or d.get("text/plain", "")
                for o, d in zip(cell.outputs, data, strict=True)
            ]
            seen += texts
            if not is_folded(cell) and "try-it" not in tags(cell):
                self.things["code"][_squeezed(cell.source)] = cell.source
                self.things["output"][_squeezed(cell.source)] = "\n".join(texts).rstrip()
            described = re.search(r"(?m)^# Figure: (.+)", cell.source)
            for shown in data:
                for found in _DEFINITION.finditer(shown.get("text/markdown", "")):
                    self.things["source"][found[1]] = re.sub(r"\A(@\w+\n)+", "", found[0]).rstrip()
                if described and "image/png" in shown:
                    self.things["picture"][described[1]] = shown["image/png"]
                for clip in re.findall(r'src="(data:audio/[^"]+)"', shown.get("text/html", "")):
                    self.things["sound"][str(len(self.things["sound"]) + 1)] = clip
        self.numbers = numbers_in("\n".join(seen))

    def find(self, kind: str, start: str) -> tuple[str, str]:
        """The name and content of the one thing that starts so, or else that holds these words."""
        things, start = self.things[kind], _squeezed(start)
        found = [name for name in things if name == start]
        found = found or [name for name in things if name.startswith(start)]
        found = found or [name for name in things if start in name]
        if len(found) != 1:
            choices = "".join(f"\n  {name[:90]}" for name in found or things)
            raise ValueError(f"@{kind} {start} matches {len(found)} of {self.path.name}:{choices}")
        return found[0], things[found[0]]
