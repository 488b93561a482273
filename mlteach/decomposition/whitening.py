"""Whitening: the linear map after which columns are uncorrelated and have variance one."""

import numpy as np

from mlteach._tables import centre
from mlteach._types import Array, Data
from mlteach._validation import as_matrix, check_number
from mlteach.decomposition.linalg import standardise
from mlteach.decomposition.pca import RELIABLE_SHARE, correlation_axes, principal_axes


def whitening_matrix(variances: Array, V: Array) -> Array:
    """K = Λ^(−½) Vᵀ. If x has covariance VΛVᵀ, then Kx has covariance I."""
    return (V / np.sqrt(variances)).T


def whiten(X: Data, n_components: int | None = None) -> tuple[Array, Array, Array]:
    """The leading principal components, each scaled to variance one (divisor n).

    Returns Z, K and the column means, with Z = (X − mean) Kᵀ and ZᵀZ / n = I. None keeps as many
    components as the data have rank; a count above the rank is refused.
    """
    if n_components is not None:
        check_number("n_components", n_components, 1, integer=True)
    centred, mean = centre(as_matrix(X, min_rows=2, any_order=True))
    n, k = len(centred), n_components or min(centred.shape)
    K = None
    if k <= min(n - 1, len(mean)) and 1e-100 < centred.max() < 1e100:
        variances, V = principal_axes(centred, k)
        if variances[-1] > RELIABLE_SHARE * variances[0]:
            K = whitening_matrix(variances, V)
    if K is None:
        K = _whitening_in_any_units(centred, n_components)
    K *= np.where(K[:, :1] < 0, -1, 1) * np.sqrt(n / (n - 1))  # scikit-learn's signs; divisor n
    return (K @ centred.T).T, K, mean


def _whitening_in_any_units(centred: Array, k: int | None) -> Array:
    """A tiny variance may be a redundant column or only a small unit: correlations tell which."""
    Z, scale = standardise(centred)
    variances, V = correlation_axes(Z, k)
    K = whitening_matrix(variances, V) / np.where(scale > 0, scale, np.inf)
    # Any rotation of white data is white. This one leads to the principal axes of X itself.
    U = np.linalg.svd((V * np.sqrt(variances)).T * (scale / scale.max()), full_matrices=False)[0]
    return U[:, :k].T @ K
