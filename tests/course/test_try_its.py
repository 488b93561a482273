"""Run each lesson once: its try-its are sound and current, and its recipe needs nothing else."""

import pytest
from chapters import CHAPTERS, PRIMERS, cells_of

from mlteach import plots
from mlteach.course.cells import run_cell
from mlteach.course.refresh import tags
from mlteach.course.release import checks_in, same_checks
from mlteach.exercises.attempt import attempt
from mlteach.exercises.frozen import Checks
from mlteach.exercises.judge import judge
from mlteach.exercises.try_it import ANSWER, CHECKED, freeze
from mlteach.notebook.files import read_notebook


@pytest.mark.parametrize("path", [*CHAPTERS, *PRIMERS], ids=lambda p: p.stem)
def test_answers_pass_slips_are_named_and_the_recipe_runs_alone(path, monkeypatch, tmp_path):
    monkeypatch.setattr(plots, "show", lambda *args, **kwargs: None)  # nbval draws the figures
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    monkeypatch.chdir(tmp_path)
    cells, chapter, recipe, checks = cells_of(path), {}, {}, []
    for number, cell in enumerate(cells):
        if "try-it" in tags(cell):
            checks.append(freeze(chapter, cell.source, cells[number + 1].source))
        elif "recipe" in tags(cell):
            exec(cell.source, recipe)
            chapter.update(recipe)
        else:
            run_cell(cell, chapter, build_widget=False)
    stored = checks_in(read_notebook(path))
    assert same_checks(stored, Checks.decode(Checks("", checks, {}).encode())), "run refresh"
    assert len({check.name for check in checks}) == len(checks)

    # Many readers run the whole chapter first, and then go back to its try-its in any order.
    answers = [found[1] for cell in cells if (found := ANSWER.match(cell.source))]
    for check, answer in reversed([*zip(checks, answers, strict=True)]):
        exec(answer, chapter)
        verdict = judge(check, attempt(chapter, check.name, check.cases, check.forbid))
        assert verdict.status == "right", f"a later cell changes a name that {check.name} needs"


def folded(code, declaration):
    return f"<details>\n\n```python\n{code}\n```\n\n</details>\n\n<!--\n{declaration}\n-->"


@pytest.mark.parametrize(
    ("blank", "slips", "fault"),
    [
        ("a = 2", '{"Low.": 1}', "untouched cell is judged right"),
        ("a = ...", '{"Same.": 2}', "the slip 'Same.' is judged right"),
        ("a = ...", "{}", "give it a slip"),
    ],
)
def test_an_unsound_try_it_is_refused(blank, slips, fault):
    assert CHECKED.search(cell := f'{blank}\ncheck("a")')
    with pytest.raises(ValueError, match=fault):
        freeze({}, cell, folded("a = 2", f'question("a", hints=["Add."], slips={slips})'))
