"""How numba compiles the inner loops. Set NUMBA_DISABLE_JIT=1 to step through them.

A marked function can be called from Python and from another marked function. Given a list or a
table in place of an array, as in an example typed into a cell, it runs as plain Python. So does a
loop while a reader's own function stands in for one of its parts.
"""

import hashlib
import inspect
import marshal
import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload

from mlteach._lists import takes_lists

_MARKED: list[Any] = []


def compiled(function: Any, **options: Any) -> Any:
    """Compile a loop on its first use, and keep the result on disk. The options are numba's."""
    options = {"error_model": "numpy"} | options  # x / 0 is infinite, as in NumPy

    def run(*args: Any, **kwargs: Any) -> Any:
        if any(home.get(name, own) is not own for home, name, own in _parts_of(marked)):
            return function(*args, **kwargs)
        marked.loop = marked.loop or _kept_on_disk(marked, options)
        try:
            return marked.loop(*args, **kwargs)
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            if all(frame.f_globals.get("__name__") != "numba.core.caching" for frame, _ in frames):
                raise
        with suppress(OSError):  # the cache is damaged or full: empty it, and do without it
            marked.loop.recompile()
        marked.loop = njit(nogil=True, **options)(function)
        return marked.loop(*args, **kwargs)

    marked = _mark(function, run, options)
    marked.loop = None
    return marked


def vectorised(function: Any) -> Any:
    """As `compiled`, but a sum may be taken in any order, and so several terms at a time."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz"})


def part(function: Any, **options: Any) -> Any:
    """Mark a part of a compiled loop. Called from Python, it is the plain function.

    It is copied into the loop, which spares the cost of handing arrays from call to call.
    """
    return _mark(function, function, {"error_model": "numpy", "forceinline": True} | options)


def inlined(function: Any) -> Any:
    """A `part` of an innermost loop, which may take a sum in any order."""
    return part(function, fastmath={"reassoc", "contract", "nsz"})


def _mark(function: Any, run: Callable[..., Any], options: Any) -> Any:
    marked = takes_lists(function, run)
    overload(marked, jit_options=options, strict=False)(lambda *_, **__: function)
    marked.options = sorted((k, sorted(v) if type(v) is set else v) for k, v in options.items())
    _MARKED.append(marked)
    return marked


@cache
def _parts_of(marked: Any) -> list[tuple[dict[str, Any], str, Any]]:
    """The marked functions that a loop names, and so on, each with its module's variables."""
    found = [marked]
    for caller in found:
        names = _names_in(caller.__wrapped__.__code__)
        found += [other for other in _MARKED if other.__name__ in names and other not in found]
    return [(each.__wrapped__.__globals__, each.__name__, each) for each in found[1:]]


def _kept_on_disk(marked: Any, options: dict[str, Any]) -> Any:
    """numba's version of a function. It runs without the GIL, so a forest can grow in threads."""
    function = marked.__wrapped__
    # numba names what it stores after the function, and watches only that function's own file.
    function.__qualname__ = f"{marked.__qualname__}_{_fingerprint(marked)}"
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # there is nowhere to write
        return njit(nogil=True, **options)(function)
    finally:
        function.__qualname__ = marked.__qualname__


def _fingerprint(marked: Any) -> str:
    """A hash of a function, and of every function and constant that it reaches, as they are now."""
    reached = [marked]
    facts: list[Any] = [os.environ.get("NUMBA_BOUNDSCHECK")]
    for caller in reached:
        function = inspect.unwrap(caller)
        facts += [marshal.dumps(function.__code__, 2), function.__defaults__, caller.options]
        scope, names = function.__globals__, _names_in(function.__code__)
        modules = [scope[n] for n in names if inspect.ismodule(scope.get(n))]
        for value in (home[n] for home in (scope, *map(vars, modules)) for n in names if n in home):
            if inspect.isfunction(value) and hasattr(value, "options"):
                reached += [] if value in reached else [value]
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                facts.append(value.tolist() if isinstance(value, np.ndarray) else value)
            elif hasattr(value, "_fields"):  # a NamedTuple
                facts.append((value._fields, value._field_defaults))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _names_in(code: CodeType) -> list[str]:
    inner = [_names_in(constant) for constant in code.co_consts if inspect.iscode(constant)]
    return sum(inner, list(code.co_names))
