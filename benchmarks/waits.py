"""Run All, start-up, first compilation and `check`, each in a new process."""

import os
import subprocess
import sys
import tempfile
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


def seconds(*arguments: object, **environment: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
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
    compiling = {}
    in_turn = "for group in p.GROUPS: list(p.results(group))"
    for how, code in [("as `lab` does", "assert not any(p.precompile())"), ("in turn", in_turn)]:
        script = f"import mlteach.course.precompile as p\n{code}"
        with tempfile.TemporaryDirectory() as cache:
            for state in ("without", "with"):
                name = f"One fit of every compiled method, {how}, {state} the compile cache"
                compiling[name] = seconds("-c", script, NUMBA_CACHE_DIR=cache)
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
        **compiling,
    }
    print(table(["Wait", "Seconds"], [(k, f"{v:.2f}") for k, v in rows.items()]), end="\n\n")
