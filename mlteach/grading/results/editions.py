"""The solution that a folder grades against: when it changes, and the checks that it gives."""

import contextlib
import hashlib
import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from mlteach.course.material import MATERIAL
from mlteach.course.release import lay_out
from mlteach.exercises.frozen import Check, Checks
from mlteach.exercises.markers import SOLUTION
from mlteach.exercises.solution import Solution, faults, load_solution
from mlteach.grading.marking.prose import Prompt, prompts, unnumbered
from mlteach.grading.marking.reading import Document, Ungradable, read_document
from mlteach.grading.results.exams import Versions
from mlteach.grading.results.record import Edition, Essay, Record, digest, now
from mlteach.grading.sandbox.limits import Limits
from mlteach.grading.similarity.code import code_of
from mlteach.notebook.files import read_notebook, write_atomically


def draw_cases(solution: Solution, strict: bool = True) -> tuple[int, Checks]:
    """A new private seed, on whose cases every known answer gets the verdict that it should.

    A correction may have made a slip right. Unless `strict`, the best seed is good enough.
    """
    tries = []
    for _ in range(5):
        checks = solution.freeze(seed := secrets.randbits(128))
        pairs = zip(solution.questions, checks.questions, strict=True)
        if not (found := [fault for pair in pairs for fault in faults(*pair)]):
            return seed, checks
        tries.append((len(found), seed, checks))
    if strict:
        raise ValueError("\n".join([f"{solution.name} is unsound on private cases:", *found]))
    return min(tries)[1:]


def _fingerprint(check: Check) -> str:
    """Tells editions of a question apart, but not the last digits, which vary by processor."""

    def rough(text: str) -> str:
        return f"{abs(float(text)):.4g}" if abs(float(text)) > check.floor else "0"

    values = json.loads(json.dumps([check.cases, check.right]), parse_float=rough)
    return hashlib.sha256(repr([float(check.points), values]).encode()).hexdigest()[:12]


def fingerprints_in(document: Document) -> dict[str, str]:
    """Those of the public checks that a hand-in carries, or none if they are damaged."""
    with contextlib.suppress(ValueError, TypeError, RecursionError, OverflowError):
        if checks := document.checks():
            return dict.fromkeys(map(str, checks.written), "") | {
                str(check.name)[:100]: _fingerprint(check) for check in checks.questions[:200]
            }
    return {}


def questions_set(files: Iterable[tuple[str, Callable[[], bytes]]]) -> set[str]:
    """The questions on the edition of the sheet that most of these hand-ins are copies of."""
    editions: Counter[frozenset[str]] = Counter()
    for name, read in files:
        with contextlib.suppress(Ungradable):
            if names := fingerprints_in(read_document(name, read())):
                editions[frozenset(names)] += 1
        if editions.total() == 25:
            break
    return set(editions.most_common(1)[0][0]) if editions else set()


def _only(solution: Solution, names: set[str]) -> Solution:
    declared = {i: q for i, q in solution.declared_in.items() if q.name in names}
    return replace(solution, declared_in=declared)


def _titles(solution: Solution, numbered: bool) -> dict[str, str]:
    """The heading above each question. A numbered one outranks those within its section."""
    titles, title, is_fresh = {}, "", False
    for index, cell in enumerate(solution.notebook.cells):
        text = SOLUTION.sub("", cell.source) if cell.cell_type == "markdown" else ""
        for found in re.finditer(r"(?m)^#{2,4} +(\d+\. +)?(.+)", text):
            if found[1] or not is_fresh:
                title, is_fresh = (found[1] or "") * numbered + found[2].strip(), bool(found[1])
        if question := solution.declared_in.get(index):
            titles[question.name], is_fresh = title, False
    return titles


class Standard:
    """A folder's latest edition, ready to grade with."""

    def __init__(self, record: Record, given: Path) -> None:
        self.record, self.path = record, given
        self.built_in = given.resolve().parent == (MATERIAL / "solutions").resolve()
        self.prompts: list[Prompt] = []
        self.printed: set[str] = set()  # the lines of the students' sheet, in any edition
        self._checks: dict[str, Checks] = {}

    @cached_property
    def given(self) -> Solution:
        return load_solution(self.path)

    @cached_property
    def _given_name(self) -> str:
        cells = [(cell.cell_type, cell.source) for cell in self.given.notebook.cells]
        files = sorted((name, digest(content)) for name, content in self.given.files.items())
        return digest(repr((cells, files)).encode())[:12]

    def _kept(self, name: str) -> Path:
        return self.record.folder / "solutions" / name / f"{self.record.sheet}.ipynb"

    def edition(self, limits: Limits, only: set[str] | None = None) -> Edition:
        """Keep the given solution, and describe it, or `only` some of its questions."""
        solution = _only(self.given, only) if only else self.given
        kept = self._kept(self._given_name)
        for name, content in self.given.files.items():
            write_atomically(kept.parent / name, content, durable=True)
        if not kept.exists():
            write_atomically(kept, self.path.read_bytes(), durable=True)
        essays = {
            p.question.name: Essay(dict(p.question.rubric), p.text, p.model_answer)
            for p in prompts(solution)
        }
        public = {check.name: _fingerprint(check) for check in solution.freeze().questions}
        points = {question.name: question.points for question in solution.questions}
        # In another edition, the questions have other numbers.
        titles = _titles(
            solution, numbered=len(solution.declared_in) == len(self.given.declared_in)
        )
        declared = self.given.declared_in
        answers = [c for i, c in enumerate(self.given.notebook.cells) if i not in declared]
        code, starters = (
            code_of([cell.source for cell in cells if cell.cell_type == "code"], points)
            for cells in (answers, self._lay_out(self.given).cells)
        )
        described = points, essays, public, limits, titles, code, starters
        return Edition(self._given_name, self.built_in, *described)

    def _lay_out(self, solution: Solution) -> NotebookNode:
        return lay_out(solution, Checks(self.record.sheet, [], {}))

    def first_edition(self, limits: Limits, handed_in: set[str]) -> list[str]:
        """A class that was set an earlier, shorter built-in sheet is graded on its questions."""
        names = [question.name for question in self.given.declared_in.values()]
        shorter = self.built_in and len(handed_in & {*names}) > len(handed_in) / 2
        self.record.editions.append(self.edition(limits, handed_in if shorter else None))
        if shorter and (left := [name for name in names if name not in handed_in]):
            return [f"The class has an earlier edition, so these do not count: {', '.join(left)}."]
        return []

    def revise(self, limits: Limits, regrade: bool) -> list[str]:
        """Add an edition if the instructor has changed something. Say what happened."""
        old, out, said = self.record.editions[-1], self.record.out, []
        kept, names = self._kept(old.solution), {*old.points, *old.essays}
        shared = names & {question.name for question in self.given.declared_in.values()}
        if not regrade and (old.built_in != self.built_in or len(shared) < len(names) / 2):
            what = "the built-in sheet" if old.built_in else "a solution of your own"
            raise ValueError(
                f"{out} is graded against {what}, kept as {kept}, and {self.path} is another. "
                "Give the same one or a new --out; or, to grade the class against this one, "
                "add --regrade."
            )
        changed = self._given_name != old.solution
        if regrade or (changed and not self.built_in):
            # A later edition of a built-in sheet may have questions that this class was not set.
            files = [
                (e.file, self.record.file(e.content).read_bytes)
                for e in self.record.entries[::-1]
                if e.content
            ]
            same = self.built_in and old.built_in and len(shared) > len(names) / 2
            only = (
                names | questions_set(files)
                if same or (self.built_in and shared == names)
                else None
            )
            self.record.editions.append(new := self.edition(limits, only))
            said += self._follow_renaming(old, new)
            said.append(f"Everyone is graded again, against {self.path} as it is now.")
            return said + _rubric_changes(old, new)
        if changed:
            said.append(
                f"The built-in sheet has changed. This folder keeps to its own copy, {kept}, "
                "unless you add --regrade."
            )
        if limits != old.limits:
            self.record.editions.append(replace(old, limits=limits, time=now()))
            said.append("Everyone is graded again, under the new limits.")
        return said

    def _follow_renaming(self, old: Edition, new: Edition) -> list[str]:
        """A written question under a new name keeps its marks."""
        said, gone = [], {n: essay for n, essay in old.essays.items() if n not in new.essays}
        for name, essay in new.essays.items():
            if name in old.essays:
                essay.former = old.essays[name].former
                continue
            alike = [n for n, e in gone.items() if e.text == essay.text]
            alike = alike or [n for n, e in gone.items() if e.rubric.keys() == essay.rubric.keys()]
            if len(alike) == 1 and name not in self.record.marks:
                essay.former = [n for n in [*alike, *gone.pop(alike[0]).former] if n != name]
                self.record.marks[name] = self.record.marks.pop(alike[0])
                said.append(f"{alike[0]} is now called {name}, and keeps its marks.")
        return said

    @cached_property
    def _whole(self) -> Solution:
        name = self.record.editions[-1].solution
        return self.given if name == self._given_name else load_solution(self._kept(name))

    @cached_property
    def solution(self) -> Solution:
        edition = self.record.editions[-1]
        return _only(self._whole, {*edition.points, *edition.essays})

    def checks(self, seed: str) -> Checks:
        if seed not in self._checks:
            self._checks[seed] = self.solution.freeze(int(seed))
        return self._checks[seed]

    def prepare(self, seeds: set[str]) -> None:
        """Do now what runs the solution's code, which is not safe in threads."""
        for seed in seeds:
            self.checks(seed)
        if any(entry.numbers for entry in self.record.entries):
            self.versions = Versions(self.solution)
        self.prompts = prompts(self._whole)
        editions = self.record.editions
        for prompt in self.prompts:
            essay = editions[-1].essays.get(prompt.question.name)
            prompt.former = essay.former if essay else []
        sheet = self._lay_out(self._whole)
        texts = [cell.source for cell in sheet.cells]
        for name in {edition.solution for edition in editions[:-1]}:
            texts += [SOLUTION.sub("", c.source) for c in read_notebook(self._kept(name)).cells]
        self.printed = {"", *(unnumbered(line) for text in texts for line in text.splitlines())}

    def fresh_seed(self) -> str:
        """A seed none of whose cases a feedback page has shown."""
        record = self.record
        if record.shown or not record.seed:
            seed, checks = draw_cases(self.solution, strict=not record.seed)
            record.seed, record.shown, self._checks[str(seed)] = str(seed), False, checks
        return record.seed


def _rubric_changes(old: Edition, new: Edition) -> list[str]:
    said = []
    for name, essay in old.essays.items():
        rubric = new.essays[name].rubric if name in new.essays else essay.rubric
        for text, most in essay.rubric.items():
            if text not in rubric:
                said.append(f"{text!r} has left the rubric. Its marks stay in view, uncounted.")
            elif rubric[text] != most:
                said.append(f"{text!r} is now out of {rubric[text]:g}. Its marks are not rescaled.")
    return said
