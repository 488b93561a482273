"""Read a deck's Markdown, and check it against its chapter."""

import re
from dataclasses import dataclass
from pathlib import Path

from mlteach.course.cells import numbers_in
from mlteach.course.slides.citations import Chapter

CITATION = re.compile(r"(?m)^@(?!step\b|poll\b)(\w+) +(.*?)(?: \.\.\. (.+))?$")
_COUNTS = set(map(str, range(21)))  # of chapters, steps and minutes
_NOTES = re.compile(r"(?m)^Notes \((\d+) min(, skip)?\): *")


@dataclass
class Slide:
    """`steps` are revealed one by one. A slide that is `optional` is the first to skip."""

    steps: list[str]
    notes: str
    minutes: int
    optional: bool

    @property
    def text(self) -> str:
        return "\n".join(self.steps)

    @property
    def is_poll(self) -> bool:
        return bool(re.search(r"(?m)^@poll$", self.text))


def excerpt(text: str, start: str, end: str) -> str:
    """The lines of some code from the one that holds `start` to the one that holds `end`."""
    lines = text.splitlines()
    first = next((i for i, line in enumerate(lines) if start in line), 0)
    last = next((i for i in range(first, len(lines)) if end in lines[i]), None)
    if last is None:
        raise ValueError(f"no line after {start!r} holds {end!r}")
    return "\n".join(lines[first : last + 1])


def _slide(text: str, chapter: Chapter) -> Slide:
    if len(parts := _NOTES.split(text)) != 4:
        raise ValueError('it needs one line that starts "Notes (3 min):" or "Notes (3 min, skip):"')
    body, minutes, skip, notes = parts
    slide = Slide(
        re.split(r"(?m)^@step\b *", body.strip()), notes.strip(), int(minutes), bool(skip)
    )
    for kind, start, end in CITATION.findall(slide.text):
        if kind not in chapter.things:
            raise ValueError(f"@{kind} is none of step, poll, {', '.join(chapter.things)}")
        content = chapter.find(kind, start)[1]
        if end:
            excerpt(content, start, end)
    if slide.is_poll:  # its numbers are its own
        if len(re.findall(r"(?m)^- \[x\] ", body)) != 1 or body.count("\n- [ ] ") < 2:
            raise ValueError("a poll needs one option marked - [x], and two or more marked - [ ]")
    elif stray := numbers_in(f"{CITATION.sub('', slide.text)} {notes}") - chapter.numbers - _COUNTS:
        raise ValueError(f"{chapter.path.name} does not have {', '.join(sorted(stray))}")
    return slide


def read_deck(path: Path, chapter: Chapter) -> list[Slide]:
    """Raises ValueError if a slide cites something, or gives a number, that the chapter lacks."""
    slides, faults = [], []
    for number, text in enumerate(re.split(r"(?m)^---$", path.read_text("utf-8")), 1):
        try:
            slides.append(_slide(text, chapter))
        except ValueError as error:
            faults.append(f"{path.name}, slide {number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return slides


def figures_cited(slides: list[Slide], chapter: Chapter) -> set[str]:
    cited = [found for slide in slides for found in CITATION.findall(slide.text)]
    return {chapter.find(kind, start)[0] for kind, start, _ in cited if kind == "figure"}


def widget_notes(slides: list[Slide], chapter: Chapter) -> dict[str, str]:
    """The speaker's notes on each widget."""
    notes: dict[str, str] = {}
    for slide in slides:
        for kind, start, _ in CITATION.findall(slide.text):
            if kind == "widget":
                name = chapter.find(kind, start)[0]
                notes[name] = f"{notes.get(name, '')} {slide.notes}"
    return notes
