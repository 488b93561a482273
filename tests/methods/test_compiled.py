"""Compiled loops: their cache may be missing, damaged or out of date, and cells may call them."""

import importlib
import sys

import numpy as np
import pandas as pd
import pytest
from numba import config

from mlteach._compiled import compiled, part

pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")
HEADER = "from mlteach._compiled import compiled, part\n"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """start() imports a loop afresh, as a new process does. Its part lies in another file."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(
        f"{HEADER}from callee import f\n@compiled\ndef g(): return f()\n"
    )

    def start(constant=1, formula="N"):
        callee = f"{HEADER}N = {constant}\n@part\ndef f(): return {formula}\n"
        (tmp_path / "callee.py").write_text(callee)
        importlib.invalidate_caches()
        forget()
        return importlib.import_module("caller")

    def forget():
        for name in ("caller", "callee"):
            sys.modules.pop(name, None)

    yield start
    forget()


def result_and_hits(caller):
    return caller.g(), sum(caller.g.loop.stats.cache_hits.values())


def test_a_loop_is_compiled_again_only_when_what_it_reaches_has_changed(start):
    assert result_and_hits(start()) == (1, 0)
    assert result_and_hits(start()) == (1, 1)
    assert result_and_hits(start(constant=22)) == (22, 0)
    assert result_and_hits(start(formula="N + 2")) == (3, 0)


def test_a_part_replaced_from_a_cell_does_not_reach_the_next_session(start):
    caller = start()
    caller.f = part(lambda: 5)
    assert caller.g() == 5
    assert start().g() == 1


def test_a_loop_stays_compiled_when_its_part_is_reloaded(start):
    caller = start()
    assert caller.g() == 1
    caller.g.loop = lambda: "compiled"
    caller.f = importlib.reload(sys.modules["callee"]).f
    assert caller.g() == "compiled"


@pytest.mark.parametrize("compiled_before", [False, True])
@pytest.mark.parametrize("mark", ["", "@part\n"])
def test_a_loop_follows_a_readers_function_and_then_ours_again(start, compiled_before, mark):
    caller, cell = start(), {"__name__": "__main__"}
    exec(f"{HEADER}{mark}def mine(): return 5", cell)
    if compiled_before:
        assert caller.g() == 1
    ours, caller.f = caller.f, cell["mine"]
    assert caller.g() == 5
    caller.f = ours
    assert result_and_hits(caller) == (1, 0)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept, added", [(0, b""), (40, b""), (0, b"nonsense")])
def test_a_damaged_cache_mends_itself(start, tmp_path, suffix, kept, added):
    start().g()
    [path] = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept] + added)
    assert [result_and_hits(start()) for _ in range(3)] == [(1, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize("failing", ["os.makedirs", "os.replace"], ids=["read-only", "full"])
def test_no_writable_cache_is_needed(start, monkeypatch, failing):
    def refuse(*_, **__):
        raise OSError

    monkeypatch.setattr(failing, refuse)
    assert result_and_hits(start()) == (1, 0)


@compiled
def add_to(total, x):
    for j in range(x.size):
        total[j] += x[j]
    if total[0] < 0:
        raise ValueError("negative")


def test_a_loop_that_raises_runs_once():
    total = np.zeros(1)
    with pytest.raises(ValueError, match="negative"):
        add_to(total, -np.ones(1))
    assert total == -1


def test_a_loop_takes_lists_and_stays_inside_them():
    total = [1.0, 2.0]
    add_to(total, x=pd.Series([3, 4], index=[7, 8]))
    assert total == [4, 6]
    with pytest.raises(IndexError):
        add_to(total, [1, 2, 3])


def test_a_loop_written_in_a_cell_compiles():
    cell = {}
    exec(f"{HEADER}@compiled\ndef double(x): return 2 * x", cell)
    assert cell["double"](4) == 8
