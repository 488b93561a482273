"""Which of a widget's settings a recording keeps."""

from types import SimpleNamespace

from mlteach.course.recording import MOST_SETTINGS, settings_to_record
from mlteach.widgets.controls import slider


def test_thinning_keeps_the_settings_that_the_prose_names():
    control = slider("x", [n / 2 for n in [*range(-400, 400), *range(2400, 2700)]])
    prose = "Try 1,201, then $1{,}303$, then 7.50, and end at -11."
    (kept,) = settings_to_record(SimpleNamespace(controls={"x": control}), prose)
    assert len(kept) == MOST_SETTINGS
    assert {control.options[i] for i in kept} >= {1201, 1303, 7.5, -11}
