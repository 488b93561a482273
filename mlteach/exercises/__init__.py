"""Exercises: what a solution notebook declares, and how an answer is judged."""

from mlteach.drills.parts import Draw, drawn
from mlteach.exercises.authoring import question, written
from mlteach.exercises.drill_question import drill
from mlteach.exercises.inputs import Rows
from mlteach.exercises.lab_question import lab
from mlteach.exercises.projects import distinct, project_lab

__all__ = [
    "Draw",
    "Rows",
    "distinct",
    "drawn",
    "drill",
    "lab",
    "project_lab",
    "question",
    "written",
]
