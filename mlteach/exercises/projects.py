"""Milestones that fit themselves to a project's table, so that the table can be changed."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlteach.exercises.authoring import declare
from mlteach.exercises.frozen import Check
from mlteach.exercises.lab_question import Lab
from mlteach.exercises.scores import SCORES, score_of


def distinct(answer: Any, slips: Mapping[str, Any], decimals: int = 2) -> dict[str, Any]:
    """The numeric slips that can be told from the answer, and from those before them."""
    kept: dict[str, Any] = {}
    for sentence, slip in slips.items():
        gaps = [np.abs(np.subtract(slip, other)).max() for other in (answer, *kept.values())]
        if min(gaps) > 2 * 10**-decimals:
            kept[sentence] = slip
    return kept


def pass_marks(baseline: float, honest: list[float], slips: list[float], sign: int) -> list[float]:
    """The worst score that passes, and the best that can be believed.

    The first lies halfway from the baseline to the worst honest score. The second lies 60% of the
    way from the best honest score to a leak's, or to a perfect score if there is no leak. A leak is
    a slip that covers a quarter of the way from the best honest score to a perfect one.
    """
    worst, *_, best = sorted(honest * 2, key=lambda score: sign * score)
    if sign * (worst - baseline) <= 0:
        raise ValueError(
            f"a model solution scores {worst:.3g}, which does not beat the baseline, "
            f"{baseline:.3g}. Check the settings, or improve that model."
        )
    perfect = max(sign, 0)
    leaks = [score for score in slips if sign * (score - best) > abs(perfect - best) / 4]
    leak = min(leaks, key=lambda score: sign * score, default=perfect)
    return [float(f"{mark:.3g}") for mark in ((baseline + worst) / 2, best + 0.6 * (leak - best))]


@dataclass(kw_only=True)
class ProjectLab(Lab):
    """A lab whose marks follow from `baseline`, the score to beat, and from its known answers.

    The solution and `rewritten` are the honest answers. A slip that passes is left out.
    """

    baseline: float
    passes: float = math.nan
    too_good: float = math.nan

    def _freeze(self, seed: int) -> Check:
        if self._check:
            return self._check
        check, honest = super()._freeze(seed), []
        assert check.band
        for answer in (self.answer, *self.rewritten):
            [outcome] = self.outcomes(answer, check)
            if "value" not in outcome:
                raise ValueError(f"{self.name}: a model solution gets no score: {outcome}")
            honest.append(score_of(check.band, outcome["value"]))
        slips = [s for [s] in check.slips.values() if not isinstance(s, str)]  # not broken rules
        sign = SCORES[self.score].sign
        try:
            self.passes, self.too_good = pass_marks(self.baseline, honest, slips, sign)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
        check.band |= {"passes": self.passes, "too_good": self.too_good}
        low, high = sorted([self.passes, self.too_good])
        check.slips = {
            text: [s] for text, [s] in check.slips.items() if s not in slips or not low <= s <= high
        }
        self.slips = {text: self.slips[text] for text in check.slips}
        return check


def project_lab(name: str, *, points: float, **options: Any) -> None:
    """Declare a lab that sets its own marks: see `ProjectLab` and `Lab` for the options."""
    declare(ProjectLab, name, sys._getframe(1).f_globals, kind="lab", points=points, **options)
