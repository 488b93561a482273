"""Compare outcomes with a frozen check. This half never runs a student's code."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlteach.exercises import causes
from mlteach.exercises.attempt import Outcome
from mlteach.exercises.frozen import Check
from mlteach.exercises.inputs import unpack
from mlteach.exercises.lab_rules import broken_rule
from mlteach.exercises.scores import SCORES, score_of
from mlteach.exercises.values import as_numbers, digests, in_order, leaves, same, unlabelled

Status = Literal["right", "wrong", "error", "not attempted", "readable"]
_NEAR = 0.8
_UNCHANGED = "It still behaves exactly like the code you were given."
_LEAK = "Has the model seen the rows that it is scored on, or a column that gives the target away?"


@dataclass(frozen=True)
class Verdict:
    """The result for one question. `slip` is the tutor's sentence, if a slip was recognised."""

    name: str
    status: Status
    out_of: float
    detail: str = ""
    slip: str = ""

    @property
    def points(self) -> float:
        return self.out_of if self.status == "right" else 0


def judge(check: Check, outcomes: list[Outcome]) -> Verdict:
    def verdict(status: Status, detail: str = "", slip: str = "") -> Verdict:
        return Verdict(check.name, status, check.points, detail, slip)

    if all("blank" in outcome for outcome in outcomes):
        return verdict(
            "not attempted", f"Write {check.name} in a Code cell, not Markdown, and run it."
        )
    if library := next((o["forbidden"] for o in outcomes if "forbidden" in o), None):
        return verdict("wrong", f"Your answer calls {library}, which this question forbids.")
    if len(outcomes) != len(check.cases or [None]) or (not check.cases and "error" in outcomes[0]):
        return verdict("error", outcomes[0].get("error", "The answer did not finish."))
    if check.reads:
        return verdict(*_readable(check, outcomes[0]))
    if check.band:
        return verdict(*_in_band(check, check.band, outcomes[0]))
    if check.cases is None:
        value = outcomes[0]["value"]
        if not (hashes := _hashes(check, value)).isdisjoint(check.right):
            return verdict("right")
        if hashes.intersection(check.starter or ()):
            return verdict("not attempted", _UNCHANGED)
        slip = next((text for text, theirs in check.slips.items() if hashes & set(theirs)), "")
        slip = slip or causes.of_value(
            value, check.decimals, lambda other: not _hashes(check, other).isdisjoint(check.right)
        )
        return verdict("wrong", f"{_show_value(value)} is not the answer.", slip)

    failed = [i for i, outcome in enumerate(outcomes) if not _passes(check, i, outcome)]
    if not failed:
        return verdict("right")
    if check.starter and _alike(check, outcomes, check.starter):
        return verdict("not attempted", _UNCHANGED)
    first = failed[0]
    example = _explain(check, first, outcomes[first])
    return verdict(
        "wrong" if "value" in outcomes[first] else "error",
        f"{len(failed)} of {len(outcomes)} cases fail. The first:\n{example}",
        _slip(check, outcomes, first),
    )


def _readable(check: Check, outcome: Outcome) -> tuple[Status, str]:
    if "value" not in outcome:
        return "error", outcome["error"]
    value = outcome["value"]
    if value is None:
        return "error", "It returns nothing. Is the return statement missing?"
    if check.reads == "numbers" and any(isinstance(leaf, str) for leaf in leaves(value)):
        return "error", causes.QUOTED
    read = "It runs." if check.cases else f"It is read as {_show_value(value)}."
    return "readable", f"{read} This check does not say whether it is right."


def _in_band(check: Check, band: dict[str, Any], outcome: Outcome) -> tuple[Status, str, str]:
    if "value" not in outcome:
        if rule := broken_rule(outcome["error"]):
            slip = next((text for text, theirs in check.slips.items() if theirs == [rule]), "")
            return "wrong", outcome["error"].removeprefix(f"{rule}: "), slip
        return "error", outcome["error"], ""
    try:
        value = score_of(band, outcome["value"])
    except (ValueError, TypeError) as error:
        return "wrong", f"The model's output cannot be scored: {error}.", ""
    score = SCORES[band["score"]]

    def side(value: float) -> int:
        if not score.sign * (value - band["passes"]) >= 0:
            return -1
        return int(score.sign * (value - band["too_good"]) > 0)

    said = f"Its {score.title} is {float(f'{value:.4g}'):,g}"
    if not side(value):
        return "right", f"{said}.", ""
    scored = {text: s for text, [s] in check.slips.items() if not isinstance(s, str)}
    gaps = {text: abs(value - s) for text, s in scored.items() if side(s) == side(value)}
    slip = min(gaps, key=gaps.__getitem__, default="")
    if side(value) > 0:
        return "wrong", f"{said}, which is too good to be true.", slip or _LEAK
    return "wrong", f"{said}, but it needs {band['passes']:,g} to pass.", slip


def _hashes(check: Check, value: Any) -> set[str]:
    """A Series may stand for a mapping, or for a list of its values."""
    forms = [value, bare := unlabelled(value)]
    if "order" in check.up_to and isinstance(bare, list):
        forms.append(in_order(bare))
    return {digest for form in forms for digest in digests(form, check.salt, check.decimals)}


def _slip(check: Check, outcomes: list[Outcome], failed: int) -> str:
    if alike := [text for text, theirs in check.slips.items() if _alike(check, outcomes, theirs)]:
        return alike[0]
    if check.costs:  # no two models decide quite alike, so the nearest slip will do
        shares = {text: _agreement(outcomes, theirs) for text, theirs in check.slips.items()}
        nearest = max(shares, key=shares.__getitem__, default="")
        return nearest if shares.get(nearest, 0) >= _NEAR else ""
    if "value" not in outcomes[failed]:
        return ""
    return causes.of_function(outcomes[failed]["value"], check.right[0][failed]["value"], outcomes)


def _agreement(ours: list[Outcome], theirs: list[Outcome]) -> float:
    """The share of decisions that are the same, averaged over the cases."""
    shares = []
    for pair in zip(ours, theirs, strict=True):
        a, b = (as_numbers(unlabelled(outcome.get("value"))) for outcome in pair)
        comparable = a is not None and b is not None and a.size and a.shape == b.shape
        shares.append(np.mean(a == b) if comparable else 0.0)
    return float(np.mean(shares))


def _equal(check: Check, got: Outcome, want: Outcome) -> bool:
    if "value" in got and "value" in want:
        value = got["value"]
        if want.get("set") and isinstance(value, list):
            value = in_order(value)
        return same(value, want["value"], check.tolerance, check.floor, check.up_to)
    return "error" in got and got["error"].split(":")[0] == want.get("error")


def _alike(check: Check, ours: list[Outcome], theirs: list[Outcome]) -> bool:
    return all(_equal(check, a, b) for a, b in zip(ours, theirs, strict=True))


def mean_cost(decisions: Any, costs: Any) -> float:
    """The mean cost of one decision for each row, or infinity if that is not what they are."""
    costs = np.asarray(costs)
    chosen = as_numbers(decisions["values"] if isinstance(decisions, dict) else decisions)
    if chosen is None or chosen.shape != costs.shape[:1]:
        return np.inf
    if not np.isin(chosen, range(costs.shape[1])).all():
        return np.inf
    return float(costs[np.arange(len(costs)), chosen.astype(int)].mean())


def _passes(check: Check, i: int, outcome: Outcome) -> bool:
    if check.costs and check.limits:
        return mean_cost(outcome.get("value"), check.costs[i]) <= check.limits[i]
    return any(_equal(check, outcome, right[i]) for right in check.right)


def _explain(check: Check, i: int, outcome: Outcome) -> str:
    assert check.cases is not None
    arguments = ",\n".join(_show(argument) for argument in unpack(check.cases[i]))
    lines = [f"{check.name}(", *(f"    {line}" for line in arguments.splitlines()), ")"]
    if "value" not in outcome:
        return "\n".join([*lines, f"raised {outcome.get('error', 'NotImplementedError')}"])
    got = outcome["value"]
    if check.costs and check.limits:
        cost = mean_cost(got, check.costs[i])
        if np.isfinite(cost):
            lines.append(f"costs {cost:.4f} a row; at most {check.limits[i]:.4f} passes")
        else:
            lines.append(f"gave {_show_value(got)}, which is not one decision for each row")
        return "\n".join(lines)
    want = check.right[0][i]["value"]
    lines += [f"gave      {_show_value(got)}", f"expected  {_show_value(want)}"]
    a, b = as_numbers(got), as_numbers(want)
    if got is None:
        lines.append("Is the return statement missing?")
    elif a is not None and b is not None and a.shape != b.shape:
        lines.append(f"The shape is {a.shape}, not {b.shape}.")
    return "\n".join(lines)


def _show(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_string(max_rows=12)
    digits: Any = {"float_kind": lambda number: repr(float(f"{number:.8g}"))}
    with np.printoptions(formatter=digits, threshold=80, legacy="1.25"):
        text = np.array2string(value, separator=", ") if type(value) is np.ndarray else repr(value)
    return text if len(text) < 1500 else f"{text[:1500]} …"


def _show_value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = list(zip(value["keys"], value["values"], strict=True))
        shown = [f"{_show_value(key)}: {_show_value(item)}" for key, item in pairs[:20]]
        return "{" + ", ".join(shown + ["…"] * (len(pairs) > 20)) + "}"
    if isinstance(value, float):
        return f"{value:.9g}"
    numbers = as_numbers(value)
    return _show(value if numbers is None or isinstance(value, bool) else np.array(value)).replace(
        "\n", "\n" + " " * 10
    )
