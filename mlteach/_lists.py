"""Let a function that is written for arrays take the lists and tables that a reader types."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from mlteach._types import Floats


def takes_lists(function: Callable[..., Any], on_arrays: Callable[..., Any] | None = None) -> Any:
    """Turn lists into arrays, unless the function asks for a list, and copy back what it writes.

    `on_arrays` is a compiled version, for calls without a list. It cannot take tables either.
    """
    by_hand = {list, range, *([pd.Series, pd.DataFrame] if on_arrays else [])}
    signature, kinds = inspect.signature(function), function.__annotations__
    kept = {name for name, kind in kinds.items() if str(kind).startswith(("list", "<class 'list"))}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if by_hand.isdisjoint(map(type, (*args, *kwargs.values()))):
            return (on_arrays or function)(*args, **kwargs)
        given = signature.bind(*args, **kwargs).arguments
        arrays = {
            name: np.array(value, float if kinds.get(name) == Floats else None)
            for name, value in given.items()
            if type(value) in by_hand and name not in kept
        }
        result = function(**given | arrays)
        for name, array in arrays.items():
            if type(given[name]) is list and given[name] != array.tolist():
                given[name][:] = array.tolist()
        return result

    return call
