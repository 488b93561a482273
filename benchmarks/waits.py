"""Run All, start-up and `check`, each in a new process."""

import subprocess
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import race, table
from mlteach.course.release import checks_in
from mlteach.exercises.attempt import attempt
from mlteach.exercises.judge import judge
from mlteach.exercises.solution import load_solution

ROOT = Path(__file__).parents[1]


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def run_all(path: Path) -> float:
    start = time.perf_counter()
    NotebookClient(nbformat.read(path, 4)).execute(stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def slowest_check() -> float:
    times = []
    for path in ROOT.glob("solutions/*.ipynb"):
        answers = {q.name: q.answer for q in load_solution(path).questions}
        for check in checks_in(nbformat.read(ROOT / "exercises" / path.name, 4)).questions:
            start = time.perf_counter()
            judge(check, attempt(answers, check.name, check.cases, check.forbid))
            times.append(time.perf_counter() - start)
    return max(times)


def main() -> None:
    chapters = {path.stem: run_all(path) for path in sorted(ROOT.glob("notebooks/*.ipynb"))}
    print(*(f"{name}: {took:.1f} s" for name, took in chapters.items()), sep="\n", file=sys.stderr)
    slowest = max(chapters, key=chapters.__getitem__)
    commands = [["--help"], ["check", ROOT / "exercises/08_knn.ipynb"]]
    (usage, sheet), _ = race([lambda c=c: seconds("-m", "mlteach", *c) for c in commands])
    rows = {
        "Run All, mean of the chapters, kernel start included": sum(chapters.values())
        / len(chapters),
        f"Run All, slowest ({slowest})": chapters[slowest],
        "Run All, whole course": sum(chapters.values()),
        "`mlteach --help`": usage,
        "`check(name)`, slowest question": slowest_check(),
        "`mlteach check`, sheet 8": sheet,
    }
    print(table(["Wait", "Seconds"], [(k, f"{v:.2f}") for k, v in rows.items()]), end="\n\n")
