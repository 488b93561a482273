"""The course's drills: a module for each chapter, such as `_08_knn`."""

import pkgutil
from importlib import import_module

from mlteach.drills.parts import Drill


def _modules() -> dict[int, str]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {int(name[1:3]): name for name in names if name.startswith("_")}


def chapters() -> list[int]:
    return sorted(_modules())


def of(chapter: int) -> list[Drill]:
    """The drills of one chapter."""
    if chapter not in _modules():
        raise ValueError(f"There are no drills for chapter {chapter}, only for {chapters()}.")
    module = import_module(f"{__name__}.{_modules()[chapter]}")
    return [thing for thing in vars(module).values() if isinstance(thing, Drill)]


def find(name: str) -> Drill:
    known = {drill.name: drill for chapter in chapters() for drill in of(chapter)}
    if name not in known:
        raise ValueError(f"There is no drill {name!r}. Choose from: {', '.join(known)}.")
    return known[name]
