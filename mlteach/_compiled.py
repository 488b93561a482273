"""How the inner loops are compiled. Set NUMBA_DISABLE_JIT=1 to step through them."""

import gc
import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event
from numba.extending import register_jitable

# Few of the loops allocate, so numba need not count references to arrays (_nrt), which would
# slow both compiling and running.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}
_ANY_ORDER = {"reassoc", "nsz", "contract"}


def compiled(
    function: Callable[..., Any] | None = None, *, allocates: bool = False, any_order: bool = False
) -> Any:
    """Compile a loop that Python calls, on first use, and keep the result on disk.

    allocates: it makes arrays. any_order: it may add in any order, and so several terms at once.
    Without the GIL, a forest can grow its trees in threads.
    """
    if function is None:
        return partial(compiled, allocates=allocates, any_order=any_order)
    options = _OPTIONS | {"_nrt": allocates, "fastmath": _ANY_ORDER if any_order else False}
    # numba names what it stores after the function, and watches only that function's own file.
    name = function.__qualname__
    function.__qualname__ = f"{name}_{_fingerprint(function.__module__)}"
    loop = njit(cache=True, nogil=True, **options)(function)
    function.__qualname__ = loop.__qualname__ = name
    return loop


def part(function: Callable[..., Any] | None = None, *, inline: bool = False) -> Any:
    """Mark a part of a compiled loop. Called from Python, it is the plain function."""
    if function is None:
        return partial(part, inline=inline)
    return register_jitable(forceinline=inline, **_OPTIONS)(function)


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
