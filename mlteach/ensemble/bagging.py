"""Bagging: fit a model to each of many bootstrap samples, and average them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.random import Generator

from mlteach._lists import takes_lists
from mlteach._types import Array
from mlteach.ensemble.members import Member, Trainer


def bootstrap_rows(n: int, size: int, rng: Generator, p: Array | None = None) -> Array:
    """Draw `size` of n rows with replacement: with probabilities p, or else all alike."""
    if p is None:
        return rng.integers(n, size=size)
    return np.arange(n).repeat(rng.multinomial(size, p))


def bag(
    train: Trainer, draw: Callable[[Generator], Array], seeds: list[int], n_jobs: int
) -> list[Member]:
    """Train one member for each seed, with the row weights that `draw` gives it."""

    def member(seed: int) -> Member:
        rng = np.random.default_rng(seed)
        return train(draw(rng), rng)

    if n_jobs == 1:
        return [member(seed) for seed in seeds]
    with ThreadPoolExecutor(n_jobs) as pool:  # no member depends on another
        return list(pool.map(member, seeds))


@takes_lists
def average(members: list[Member], X: Array) -> Array:
    """The mean of the members' predictions, or of their class probabilities."""
    total = members[0].outputs(X)
    for member in members[1:]:
        total += member.outputs(X)
    return total / len(members)


def variance_of_average(variance: float, correlation: float, B: Any) -> Any:
    """ρσ² + (1 - ρ)σ²/B: the variance of the mean of B models, each pair correlated by ρ."""
    return correlation * variance + (1 - correlation) * variance / B


@takes_lists
def out_of_bag_averages(members: list[Member], samples: Iterable[Array], X: Array) -> Array:
    """Each row's average over the members whose sample missed it; NaN if none did."""
    total, voters = np.zeros((len(X), members[0].width)), np.zeros(len(X))
    for member, sample in zip(members, samples, strict=True):
        unseen = np.bincount(sample, minlength=len(X)) == 0
        if unseen.any():
            total[unseen] += member.outputs(X[unseen])
            voters[unseen] += 1
    return total / np.where(voters > 0, voters, np.nan)[:, None]


def rises_when_shuffled(error: Callable[[Array], Any], X: Array, rng: Generator) -> Array:
    """For each column, how far error(X) rises when that column alone is shuffled."""
    X = np.asarray(X)
    before, shuffled, rises = error(X), X.copy(), []
    for j in range(X.shape[1]):
        shuffled[:, j] = rng.permutation(X[:, j])
        rises.append(error(shuffled) - before)
        shuffled[:, j] = X[:, j]
    return np.array(rises)
