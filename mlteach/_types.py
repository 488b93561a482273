"""Short names for the types that recur in the methods' signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]  # an array into which a function writes fractions
Data: TypeAlias = Any  # what users pass: an array, a list, a Series or a DataFrame
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
