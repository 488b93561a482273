"""First compilation: how long it takes, and where the time goes."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.timing import table

SIDE_BY_SIDE = "import mlteach.course.precompile as p; assert not any(p.precompile())"
IN_TURN = """
import mlteach.course.precompile as p
from numba.core.event import install_timer
with install_timer("numba:llvm_lock", print), install_timer("numba:compiler_lock", print):
    for group in p.GROUPS:
        list(p.results(group))
"""


def run(code: str, cache: str) -> list[float]:
    """The seconds that a new process takes, and then any that it prints."""
    start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    return [time.perf_counter() - start, *map(float, printed.split())]


def without_and_with_cache(code: str) -> list[tuple[float, float]]:
    """For each figure of `run`, its median of three without the compile cache, and with it."""
    cold, warm = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(run(code, cache))
            warm.append(run(code, cache))
    medians = (map(median, zip(*runs, strict=True)) for runs in (cold, warm))
    return list(zip(*medians, strict=True))


def main() -> None:
    names = ["In two processes, as `lab` does", "In one process", "…in numba", "…of which in LLVM"]
    figures = without_and_with_cache(SIDE_BY_SIDE) + without_and_with_cache(IN_TURN)
    rows = [
        (name, f"{cold:.1f}", f"{warm:.1f}", f"{cold - warm:.1f}")
        for name, (cold, warm) in zip(names, figures, strict=True)
    ]
    header = ["One fit of every compiled method", "No cache, s", "With it, s", "Compilation, s"]
    print(table(header, rows), end="\n\n")
