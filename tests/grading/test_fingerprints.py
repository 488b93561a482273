"""Telling from a hand-in's own checks which edition of the sheet it is a copy of."""

import pytest

from mlteach.exercises.frozen import Check, Checks
from mlteach.grading.marking.reading import Document
from mlteach.grading.results.editions import fingerprints_in

SOUND = Checks("quiz", [Check("mean", 1, [], [], right=[2.5])], {"reply": 2})


def carrying(code):
    return Document([("code", f'load_checks("{code}")')])


@pytest.mark.parametrize(
    "code",
    [
        "",
        SOUND.encode()[:40],
        Checks("quiz", [], None).encode(),
        Checks("quiz", [Check("mean", "one", [], [])], {}).encode(),
        Checks("quiz", [Check("mean", 10**400, [], [])], {}).encode(),
    ],
    ids=["empty", "cut short", "no written", "points as text", "huge points"],
)
def test_damaged_checks_have_no_fingerprints(code):
    assert fingerprints_in(carrying(code)) == {}


def test_what_an_exam_notes_for_one_student_does_not_reach_the_next():
    first = fingerprints_in(carrying(SOUND.encode()))
    before = dict(first)
    first["mean"] = "as in the solution"
    assert fingerprints_in(carrying(SOUND.encode())) == before
    assert before.keys() == {"mean", "reply"}
