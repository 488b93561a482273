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
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from types import CodeType
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload

from mlteach._lists import takes_lists

_PART_NAMES: set[str] = set()


def compiled(function: Any, **options: Any) -> Any:
    """Compile a loop on its first use, and keep the result on disk. The options are numba's."""
    options = {"error_model": "numpy"} | options  # x / 0 is infinite, as in NumPy

    def run(*args: Any, **kwargs: Any) -> Any:
        if marked.loop is None:
            named = ((home, name) for home, name in _uses(marked) if name in _PART_NAMES)
            marked.parts = [(home, name) for home, name in named if inspect.isfunction(home[name])]
        if any(_is_replaced(home[name], marked) for home, name in marked.parts):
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
    _PART_NAMES.add(marked.__name__)
    return marked


def _is_marked(value: Any) -> bool:
    return inspect.isfunction(value) and hasattr(value, "options")


def _uses(marked: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each global that a function names, with its module's variables; and so on for its parts."""
    reached = [marked]
    for caller in reached:
        scope, names = caller.__wrapped__.__globals__, _names_in(caller.__wrapped__.__code__)
        modules = [vars(scope[name]) for name in names if inspect.ismodule(scope.get(name))]
        for home, name in product([scope, *modules], names):
            if name in home:
                yield home, name
                if _is_marked(home[name]) and home[name] not in reached:
                    reached.append(home[name])


def _is_replaced(value: Any, loop: Any) -> bool:
    """Whether a reader's function, plain or marked in a cell, stands where a part should."""
    return not _is_marked(value) or value.__module__ == "__main__" != loop.__module__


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
    facts: list[Any] = [os.environ.get("NUMBA_BOUNDSCHECK")]
    for value in [marked, *(home[name] for home, name in _uses(marked))]:
        if _is_marked(value):
            function = value.__wrapped__
            facts += [marshal.dumps(function.__code__, 2), function.__defaults__, value.options]
        elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
            facts.append(value.tolist() if isinstance(value, np.ndarray) else value)
        elif hasattr(value, "_fields"):  # a NamedTuple
            facts.append((value._fields, value._field_defaults))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _names_in(code: CodeType) -> list[str]:
    inner = [_names_in(constant) for constant in code.co_consts if inspect.iscode(constant)]
    return sum(inner, list(code.co_names))
