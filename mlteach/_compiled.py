"""How the inner loops are compiled. Set NUMBA_DISABLE_JIT=1 to step through them."""

import gc
import hashlib
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event
from numba.extending import register_jitable

# Few of the loops allocate, so numba need not count references to arrays (_nrt), which would
# slow both compiling and running.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}


def compiled(function: Any = None, *, allocates: bool = False, **options: Any) -> Any:
    """Compile a loop that Python calls, on first use, and keep the result on disk.

    `allocates` lets it make arrays, or take lists; the other options are numba's. It runs without
    the GIL, so that a forest can grow its trees in threads.
    """
    if function is None:
        return partial(compiled, allocates=allocates, **options)
    options |= _OPTIONS | {"_nrt": allocates}
    # numba names what it stores after the function, and watches only that function's own file.
    name = function.__qualname__
    function.__qualname__ = f"{name}_{_fingerprint(function.__module__)}"
    loop = njit(cache=True, nogil=True, **options)(function)
    function.__qualname__ = loop.__qualname__ = name
    return loop


def part(function: Any = None, **options: Any) -> Any:
    """Mark a part of a compiled loop. Called from Python, it is the plain function."""
    if function is None:
        return partial(part, **options)
    return register_jitable(**options | _OPTIONS)(function)


@cache
def _fingerprint(module: str) -> str:
    """A hash of this module's source, and that of all others whose functions it can reach."""
    modules = [module]
    for name in modules:
        homes = {getattr(f, "__module__", "") for f in vars(sys.modules[name]).values()}
        modules += sorted(h for h in homes - set(modules) if h.startswith(f"{__package__}."))
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in modules)
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]


class _PauseCollector(event.Listener):
    """While numba compiles, Python's garbage collector would take a tenth of the time."""

    def __init__(self) -> None:
        self.was_on: list[bool] = []

    def on_start(self, _: event.Event) -> None:
        self.was_on.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: event.Event) -> None:
        if self.was_on.pop():
            gc.enable()


event.register("numba:compile", _PauseCollector())
