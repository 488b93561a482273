"""What a solution notebook declares about a lab."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mlteach.exercises.attempt import Outcome
from mlteach.exercises.authoring import Question, declare
from mlteach.exercises.frozen import Check
from mlteach.exercises.inputs import pack
from mlteach.exercises.lab_rules import broken_rule
from mlteach.exercises.labs import BOTH, FITTED, SCORED, UNUSED, read_table
from mlteach.exercises.scores import OF_CLASSES, SCORES, score_of
from mlteach.exercises.values import MAX_VALUES, plain


@dataclass(kw_only=True)
class Lab(Question):
    """A question whose answer is an unfitted model, or a function of (X, y) that fits one.

    table: a name for `datasets.path`, the name of a CSV file beside the notebook, or a DataFrame.
    read: options for `pd.read_csv`.
    target: the column to predict; or, if the score compares coordinates, the true ones' columns.
    hidden: further columns that the model is not given.
    lags: columns to add, each with the number of rows by which it lags the target.
    split: takes the table, and returns the rows to fit and the rows to score, as positions or
        masks. By default a random quarter is scored, or every row if there is nothing to predict.
    score: "accuracy", "balanced accuracy", "cost", "auc", "log loss", "r2", "rmse" or "mae"; or,
        for coordinates, "recovery" or "distances".
    prices: for "cost", the cost of each (true class, predicted class) that is not free.
    passes, too_good: the worst score that passes, and the best that can be believed.
    uses: classes that the model must hold, such as "PCA" or "SVC or LinearSVC". A
        "GridSearchCV" must try at least two candidates.
    settings: the least and the most that an attribute of a fitted part may be, such as
        {"PCA.n_components_": (2, 2)}.
    barred: columns that the model is given, but must not use.
    groups: the column that says which rows belong together. The answer is then an unfitted
        search, which is fitted with these groups, and whose folds must keep each one whole.
    slips: the sentence a tutor would say, mapped to a model that fails. A student who fails reads
        that of the slip whose score is nearest to theirs, on the same side of the band; or that
        of the slip that breaks the same rule.
    """

    table: str | pd.DataFrame
    target: str | Sequence[str]
    score: str
    passes: float
    too_good: float
    read: Mapping[str, Any] = field(default_factory=dict)
    hidden: Sequence[str] = ()
    lags: Mapping[str, int] = field(default_factory=dict)
    split: Callable[[pd.DataFrame], tuple[Any, Any]] | None = None
    prices: Mapping[tuple[Any, Any], float] = field(default_factory=dict)
    uses: Sequence[str] = ()
    settings: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    barred: Sequence[str] = ()
    groups: str | None = None

    def validate(self) -> None:
        if self.score not in SCORES:
            raise ValueError(f"{self.name}: score must be one of {list(SCORES)}.")
        score = SCORES[self.score]
        if score.sign * (self.too_good - self.passes) <= 0:
            raise ValueError(f"{self.name}: too_good must be a better {score.title} than passes.")
        if (self.score == "cost") != bool(self.prices):
            raise ValueError(f'{self.name}: score="cost" needs prices=, and no other takes them.')
        if isinstance(self.target, str) == (score.output == "coordinates"):
            raise ValueError(f"{self.name}: the target is one column, or a list for coordinates.")
        if (self.barred or self.groups) and score.output == "coordinates":
            raise ValueError(f"{self.name}: barred= and groups= need a column to predict.")
        if any(k.count(".") != 1 or np.shape(v) != (2,) for k, v in self.settings.items()):
            raise ValueError(f'{self.name}: write settings as {{"Class.attribute": (low, high)}}.')
        self.hidden, self.uses, self.barred = (
            [s] if isinstance(s, str) else s for s in (self.hidden, self.uses, self.barred)
        )
        self._check: Check | None = None
        self._outcomes: dict[int, list[Outcome]] = {}

    @property
    def forbidden(self) -> list[str]:
        return []

    def outcomes(self, answer: Any, check: Check) -> list[Outcome]:
        """Fitting is slow, and a lab's rows are the same for every seed."""
        if id(answer) not in self._outcomes:
            self._outcomes[id(answer)] = super().outcomes(answer, check)
        return self._outcomes[id(answer)]

    def _roles(self, table: pd.DataFrame, targets: list[str]) -> Any:
        fitted, scored = np.zeros((2, len(table)), bool)
        if self.split:
            first, second = self.split(table)
            fitted[first], scored[second] = True, True
        elif isinstance(self.target, str):
            scored = np.random.default_rng(0).permutation(len(table)) < len(table) / 4
            fitted = ~scored
        else:
            fitted = scored = ~scored
        if isinstance(self.target, str) and (fitted & scored).any():
            raise ValueError(f"{self.name}: split gives some rows both to fit and to score.")
        known = table[targets].notna().all(axis=1).to_numpy()
        if (
            not (fitted & known).any()
            or not 0 < len(targets) * sum(scored & known) < MAX_VALUES / 2
        ):
            raise ValueError(f"{self.name}: it needs rows to fit, and 1 to 49,999 values to score.")
        return np.select(
            [~known, fitted & scored, fitted, scored], [UNUSED, BOTH, FITTED, SCORED], UNUSED
        )

    def _band(self, targets: Any, scored: Any) -> dict[str, Any]:
        band = {"score": self.score, "passes": self.passes, "too_good": self.too_good}
        band |= {"truth": plain(targets[scored].to_numpy()), "classes": [], "costs": []}
        if self.score in OF_CLASSES:
            classes = band["classes"] = plain(sorted(targets.dropna().unique()))
            if strange := [pair for pair in self.prices if not set(pair) <= set(classes)]:
                raise ValueError(f"{self.name}: {strange[0]} is no pair of the classes {classes}.")
            if self.prices:
                band["costs"] = [[self.prices.get((a, b), 0) for b in classes] for a in classes]
        return band

    def _freeze(self, seed: int) -> Check:
        if self._check:
            return self._check
        targets = [self.target] if isinstance(self.target, str) else list(self.target)
        withheld = [*targets, *self.hidden]
        case: dict[str, Any] = {"table": self.table, "read": dict(self.read)}
        if isinstance(self.table, pd.DataFrame):
            table = self.table.reset_index(drop=True)
            case["table"] = pack(table)
        else:
            table = read_table(case)
        if absent := [column for column in withheld if column not in table]:
            raise ValueError(f"{self.name}: there is no column {absent[0]!r} in {list(table)}.")
        roles = self._roles(table, targets)
        case |= {"roles": "".join(roles), "columns": [c for c in table if c not in withheld]}
        case |= {"target": self.target, "output": SCORES[self.score].output, "uses": [*self.uses]}
        if self.lags:
            case |= {"lags": dict(self.lags), "columns": [*case["columns"], *self.lags]}
        named = [*self.barred, *filter(None, [self.groups])]
        if absent := [column for column in named if column not in case["columns"]]:
            raise ValueError(f"{self.name}: the model is given no column {absent[0]!r}.")
        settings = {name: list(limits) for name, limits in self.settings.items()}
        rules = {"settings": settings, "barred": [*self.barred], "groups": self.groups}
        case |= {name: rule for name, rule in rules.items() if rule}
        band = self._band(table[self.target], np.isin(roles, [SCORED, BOTH]))
        check = Check(self.name, self.points, list(self.hints), [], [case], band=band)
        for sentence, slip in self.slips.items():
            [outcome] = self.outcomes(slip, check)
            if rule := broken_rule(outcome.get("error", "")):
                check.slips[sentence] = [rule]
                continue
            if "value" not in outcome:
                raise ValueError(f"{self.name}: the slip {sentence!r} gets no score: {outcome}")
            check.slips[sentence] = [float(f"{score_of(band, outcome['value']):.3g}")]
        self._check = check
        return check

    @property
    def rule(self) -> str:
        check = self.freeze()
        assert check.cases
        roles, score = check.cases[0]["roles"], SCORES[self.score]
        fitted, scored = (roles.count(role) + roles.count(BOTH) for role in (FITTED, SCORED))
        rows = "the same rows" if roles.count(BOTH) == scored else f"{scored:,} others"
        return (
            f"*The check fits your model to {fitted:,} rows, and scores it on {rows}. To pass, its "
            f"{score.title} must be at {'least' if score.sign > 0 else 'most'} {self.passes:g}. "
            "Use the real libraries here, not `mlteach`.*"
        )


def lab(name: str, *, points: float, **options: Any) -> None:
    """Declare the lab that the model or function `name` answers: see `Lab` for the options."""
    declare(Lab, name, sys._getframe(1).f_globals, kind="lab", points=points, **options)
