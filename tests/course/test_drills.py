"""Each drill is sound whatever is drawn, and a student can repeat it."""

import re
from importlib import import_module

import pytest

from mlteach import drills, practice
from mlteach.exercises.drill_question import pose
from mlteach.exercises.solution import faults
from mlteach.exercises.values import leaves, plain

DRILLS = [drill for chapter in drills.chapters() for drill in drills.of(chapter)]


def test_every_chapter_has_two_and_no_name_is_used_twice():
    assert [chapter for chapter in range(20) if len(drills.of(chapter)) < 2] == []
    assert len({drill.name for drill in DRILLS}) == len(DRILLS)


@pytest.mark.parametrize("drill", DRILLS, ids=lambda drill: drill.name)
def test_drill_is_sound_and_varied(drill):
    questions = [pose(drill, seed) for seed in range(100)]
    for question in questions:
        assert faults(question, question.freeze()) == []
        assert f"`{drill.name}`" in question.task and len(question.slips) >= 2
        assert question.task.count("$") % 2 == question.worked.count("$") % 2 == 0
        worked = question.worked.replace("−", "-").replace("{,}", "")
        numbers = [
            float(n) for n in re.findall(r"-?\d+\.?\d*", re.sub(r"(?<=\d),(?=\d{3})", "", worked))
        ]
        for value in leaves(plain(question.answer)):  # the worked solution arrives at the answer
            assert min(abs(value - n) for n in numbers) <= 0.501 * 10**-drill.decimals, worked
    assert len(drill.hints) >= 2
    assert len({question.task for question in questions}) >= 85
    assert len({str(question.freeze().right) for question in questions}) >= 25


def test_practice_draws_checks_and_explains(monkeypatch):
    module, shown = import_module("mlteach.exercises.practice"), []
    monkeypatch.setattr(module, "display", lambda markdown: shown.append(markdown.data))
    monkeypatch.setattr(module, "show_verdict", shown.append)
    monkeypatch.setattr(module, "_current", {})
    with pytest.raises(ValueError, match="no numbers yet"):
        practice("scaled_distance", 1.5)
    practice("scaled_distance")
    question = module._current["scaled_distance"]
    sentence, slip = next(iter(question.slips.items()))
    practice("scaled_distance", slip)
    practice("scaled_distance", round(question.answer, 3), solution=True)
    assert "square feet" in shown[0] and shown[1].slip == sentence
    assert shown[2].status == "right" and shown[3] == question.worked
    practice()
    assert "`scaled_distance`" in shown[-1]
