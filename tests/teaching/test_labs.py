"""A lab passes a sound model, and says what is wrong with any other."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, FastICA
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline

from mlteach import linear_model
from mlteach.exercises.attempt import attempt
from mlteach.exercises.frozen import Checks
from mlteach.exercises.judge import judge
from mlteach.exercises.lab_question import Lab
from mlteach.exercises.projects import ProjectLab
from mlteach.exercises.scores import score_of
from mlteach.exercises.solution import faults

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": rng.normal(size=400)})
TABLE["y"] = np.where(TABLE.x + rng.normal(size=400) > 0, "yes", "no")
TABLE["afterwards"] = (TABLE.y == "yes") * 1.0


def on(columns, model=None):
    pick = make_column_transformer(("passthrough", columns))
    return make_pipeline(pick, model or LogisticRegression())


def lab(answer=None, **options):
    slips = {"Leak.": on(["x", "afterwards"]), "Weak.": DummyClassifier()}
    usual = {"table": TABLE, "target": "y", "score": "accuracy", "passes": 0.65, "too_good": 0.9}
    return Lab("model", answer or on(["x"]), "lab", 2, **usual | {"slips": slips} | options)


def verdict(answer, **options):
    [check] = Checks.decode(Checks("", [lab(**options).freeze()], {}).encode()).questions
    return judge(check, attempt({"model": answer}, "model", check.cases, ()))


def looked_up(X, y):
    return lambda new: TABLE.y[new.index]


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (on(["x"]), "right", "accuracy is 0.7"),
        (lambda X, y: on(["x"]).fit(X, y), "right", ""),
        (GridSearchCV(on(["x"]), {"logisticregression__C": [1, 2]}, cv=2), "right", ""),
        (on(["x"]).fit(TABLE, TABLE.y[::-1]), "right", ""),  # it is fitted afresh
        (lambda X, y: lambda new: new.x.gt(0).map({True: "yes", False: "no"}), "right", ""),
        (LogisticRegression(), "wrong", "too good to be true. Leak."),
        (looked_up, "wrong", "too good to be true"),
        (DummyClassifier(), "wrong", "needs 0.65 to pass. Weak."),
        (lambda X, y: on(["x"]).fit(X, y == "yes"), "wrong", "the classes are ['no', 'yes']"),
        (lambda X, y: lambda new: ["yes"], "wrong", "for 100 rows"),
        (lambda X, y: None, "error", "must return the model"),
        (LogisticRegression, "error", "is a class"),
        (0.8, "error", "neither a model nor a function"),
        (on(["y"]), "error", "not columns"),
        (on(["x"], linear_model.LogisticRegression()), "error", "from mlteach"),
        (..., "not attempted", ""),
        (lambda X, y: ..., "not attempted", ""),
    ],
)
def test_verdicts(answer, status, words):
    found = verdict(answer)
    assert found.status == status and words in f"{found.detail} {found.slip}"


def test_a_required_method_must_be_in_the_model():
    assert verdict(on(["x"]), uses="SVC or LogisticRegression", slips={}).status == "right"
    assert "about PCA" in verdict(on(["x"]), uses="PCA", slips={}).detail


def tuned(model, values=(1, 2), cv=2):
    return GridSearchCV(model, {"logisticregression__C": list(values)}, cv=cv)


@pytest.mark.parametrize(
    "build",
    [
        lambda pca: on(["x", "z"], make_pipeline(pca, LogisticRegression())),
        lambda pca: make_pipeline(make_column_transformer((pca, ["x", "z"])), LogisticRegression()),
        lambda pca: GridSearchCV(
            make_pipeline(make_column_transformer((PCA(), ["x", "z"])), LogisticRegression()),
            {"columntransformer__pca": [pca]},
            cv=2,
        ),
    ],
)
def test_a_setting_is_read_from_the_fitted_part_wherever_it_is(build):
    options = {"table": TABLE.assign(z=TABLE.x * 2), "settings": {"PCA.n_components_": (1, 1)}}
    options |= {"slips": {"Too many.": build(PCA(2))}}
    assert verdict(build(PCA(1)), **options).status == "right"
    assert verdict(build(PCA(0.9)), **options).status == "right"
    found = verdict(build(PCA()), **options)
    assert (found.status, found.slip) == ("wrong", "Too many.")
    assert found.detail == "Your PCA has n_components_ = 2. The task asks for 1."
    assert "has no PCA" in verdict(on(["x"]), **options).detail


@pytest.mark.parametrize("score", ["accuracy", "auc"])
def test_a_barred_column_is_refused_even_inside_the_band(score):
    options = {"table": TABLE.assign(z=TABLE.x * 2), "score": score}
    assert verdict(on(["z"]), **options).status == "right"
    options |= {"barred": ["afterwards", "z"]}
    assert verdict(on(["x"]), **options).status == "right"
    found = verdict(on(["z"]), **options)
    assert (found.status, found.slip) == ("wrong", "Leak.")
    assert found.detail == "Your model uses z, which the task rules out."


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (tuned(on(["x"]), cv=GroupKFold(2)), "right", ""),
        (tuned(on(["x"]), cv=LeaveOneGroupOut()), "right", ""),
        (tuned(on(["x"]), cv=2), "wrong", "on rows with frog 0"),
        (tuned(on(["x"]), cv=KFold(2, shuffle=True, random_state=0)), "wrong", "with frog 0"),
        (tuned(on(["x"]), [1], GroupKFold(2)), "wrong", "tunes nothing"),
        (on(["x"]), "error", "must be an unfitted search"),
        (lambda X, y: tuned(on(["x"])).fit(X, y), "error", "must be an unfitted search"),
    ],
)
def test_a_search_must_tune_on_folds_that_keep_groups_whole(answer, status, words):
    table = TABLE.assign(frog=TABLE.index % 3)
    found = verdict(answer, table=table, groups="frog", uses="GridSearchCV", slips={})
    assert found.status == status and words in found.detail


def test_a_project_keeps_a_slip_that_breaks_a_rule():
    options = {"table": TABLE, "target": "y", "score": "accuracy", "barred": "afterwards"}
    slips = {"Leak.": on(["x", "afterwards"])}
    question = ProjectLab("model", on(["x"]), "lab", 2, baseline=0.5, slips=slips, **options)
    assert faults(question, question.freeze()) == [] and list(question.slips) == ["Leak."]


def test_a_solution_outside_its_band_is_reported_with_its_score():
    question = lab(passes=0.85)
    [fault] = faults(question, question.freeze())
    assert "a right answer is judged wrong. Its accuracy is 0.7" in fault


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "Y"}, "no column 'Y'"),
        ({"barred": "X"}, "given no column 'X'"),
        ({"groups": "y"}, "given no column 'y'"),
        ({"settings": {"PCA.n_components_": 2}}, "write settings as"),
        ({"score": "f2"}, "score must be one of"),
        ({"too_good": 0.5}, "too_good must be a better"),
        ({"split": lambda t: (t.x < 1, t.x > 0)}, "both to fit and to score"),
        ({"score": "cost", "too_good": 0, "prices": {("y", "no"): 1}}, "no pair of the classes"),
    ],
)
def test_a_faulty_declaration_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        lab(**options).freeze()


def test_coordinates_are_scored_against_columns_that_the_model_never_sees():
    sources = np.random.default_rng(1).uniform(size=(300, 2))
    table = pd.DataFrame(np.hstack([sources, sources @ [[2, 1], [1, 2]]]), columns=list("stab"))
    options = {"table": table, "target": ["s", "t"], "score": "recovery", "slips": {}}
    options |= {"passes": 0.97, "too_good": 1}
    assert verdict(FastICA(random_state=0), **options).status == "right"
    assert verdict(PCA(), **options).status == "wrong"


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_cost_counts_each_mistake_at_its_price(pairs):
    truth, found = ([["no", "yes"][v] for v in column] for column in zip(*pairs, strict=True))
    band = {"score": "cost", "truth": truth, "classes": ["no", "yes"], "costs": [[0, 1], [5, 0]]}
    total = 5 * pairs.count((True, False)) + pairs.count((False, True))
    assert score_of(band, found) == pytest.approx(total / len(pairs))
