"""The code that a chapter shows is the code that runs.

Each method runs with the compiler off, in a process of its own, which counts the lines that it
executes in the package. To see where a method spends them:

    python tests/course/test_shown_code.py SVC
"""

import ast
import inspect
import json
import os
import re
import subprocess
import sys
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

if __name__ == "__main__":
    os.environ["NUMBA_DISABLE_JIT"] = "1"
    sys.path.append(str(Path(__file__).parents[1]))

from estimators import ESTIMATORS, quick, table_for

import mlteach
from mlteach import ensemble, tree

PACKAGE = Path(mlteach.__file__).parent
LEAST_SHARE, MOST_LINES = 0.75, 25
DECORATORS = ("_compiled.py", "_lists.py")
ROWS, COLUMNS = 500, 8
LEVELS = np.tile(np.eye(3), (10, 1))


def use(name, *, classes=2, rows=ROWS, columns=COLUMNS, gaps=0.0, **options):
    """A job that fits the named estimator, with these options, and applies it to 100 rows."""

    def job():
        X, _ = table_for(name, n=rows, d=columns)
        rng = np.random.default_rng(0)
        y = X[:, 0] - X[:, 1] + rng.normal(size=rows) / 2
        if name.endswith(("Classifier", "SVC", "LogisticRegression", "Encoder", "KBest")):
            y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
        X[rng.random(X.shape) < gaps] = np.nan
        model = quick(name).set_params(**options)
        if hasattr(model, "predict"):
            model.fit(X, y).predict(X[:100])
        else:
            model.fit_transform(X, y)
            getattr(model, "transform", len)(X[:100])

    return job


# The packages whose shown functions are held to the rules below.
COVERED = [
    "svm",
    "neighbors",
    "tree",
    "ensemble",
    "decomposition",
    "manifold",
    "scales",
    "stats",
    "information",
    "impute",
    "preprocessing",
    "feature_selection",
    "linear_model",
    "metrics",
    "model_selection",
]

# Methods with loops of ours: most of their steps must be shown. A job is any function of nothing.
# Counting takes about a second for two million steps, so give an iterative method few rounds.
METHODS = {
    "SVC": use("SVC", classes=3, rows=240),
    "SVR": use("SVR", rows=150),
    "KNN by scanning": use("KNeighborsRegressor", weights="distance"),
    "KNN by a tree": use("KNeighborsClassifier", columns=2),
    "CART for classes": use("DecisionTreeClassifier", classes=3, rows=200, gaps=0.1),
    "CART for numbers": use("DecisionTreeRegressor", rows=200, ccp_alpha=0.01),
    "ID3": use("ID3Classifier", rows=200),
    "C4.5": use("C45Classifier", rows=200, gaps=0.1),
    "Bagging": use("BaggingRegressor", rows=100, oob_score=True),
    "Random forest": use("RandomForestClassifier", rows=200),
    "AdaBoost": use("AdaBoostClassifier"),
    "Gradient boosting": use("GradientBoostingClassifier", rows=200, subsample=0.5),
    "Newton boosting": use("NewtonBoostingRegressor", rows=100, gamma=0.5),
    "Histogram boosting": use("HistGradientBoostingRegressor", rows=200),
    "FastICA, deflation": use("FastICA", algorithm="deflation"),
    "ProDenICA": use("ProDenICA"),
    "FactorAnalysis, principal axes": use(
        "FactorAnalysis", n_components=3, method="principal_axis"
    ),
    "FactorAnalysis, varimax": use("FactorAnalysis", n_components=3, rotation="varimax"),
    "MDS": use("MDS", rows=40, max_iter=10),
    "LocalMDS": use("LocalMDS", rows=60, max_iter=20),
    "SelfOrganizingMap": use("SelfOrganizingMap", rows=40, shape=(3, 3)),
    "Lasso": use("Lasso", alpha=0.01),
    "KNNImputer": use("KNNImputer", rows=100, gaps=0.1),
    "MICEImputer": use("MICEImputer", gaps=0.1),
}

# These end after a few rounds of whole-array steps, so a fifth of all their steps check the input.
# They are held to the same share of the others.
BRIEF = {"FastICA": use("FastICA"), "FactorAnalysis": use("FactorAnalysis", n_components=3)}
INPUT_CHECKS = ("_validation.py", "_estimator.py", "_tables.py")

# Jobs that only prove that a shown function runs: other options, and methods without loops.
OTHER_JOBS = {
    "SVC, polynomial": use("SVC", rows=50, kernel="poly"),
    "CART by entropy": use("DecisionTreeClassifier", rows=30, criterion="entropy"),
    "C4.5 on levels": lambda: quick("C45Classifier").fit(LEVELS.astype(str), LEVELS[:, 0]),
    "Choosing α": lambda: tree.choose_alpha(quick("DecisionTreeRegressor"), LEVELS, LEVELS[:, 0]),
    "GOSS and bundles": lambda: (
        quick("HistGradientBoostingRegressor")
        .set_params(goss=True, learning_rate=1, min_samples_leaf=1)
        .fit(LEVELS, LEVELS[:, 0])
    ),
    "Permutation importance": lambda: ensemble.oob_permutation_importance(
        quick("RandomForestRegressor").fit(LEVELS, LEVELS[:, 0]), LEVELS, LEVELS[:, 0]
    ),
    "PCA": use("PCA"),
    "PCA, wide": use("PCA", rows=5, n_components=2),
    "PCA, SVD": use("PCA", svd_solver="full"),
    "KernelPCA": use("KernelPCA", rows=40),
    "MDS, gradient descent": use("MDS", rows=20, max_iter=3, solver="gradient_descent"),
    "SimpleImputer": use("SimpleImputer", gaps=0.1),
    "OneHotEncoder": use("OneHotEncoder"),
    "TargetEncoder": use("TargetEncoder"),
    "PowerTransformer": use("PowerTransformer"),
    "PolynomialFeatures": use("PolynomialFeatures"),
    "LogisticRegression": use("LogisticRegression"),
    "RFE": use("RFE"),
}

# Formulas that belong to no fit, as "package" or "package.function". A chapter must call them,
# itself or through other functions. The readable twin of something that a fit does is not one.
STAND_ALONE = [
    "svm.slack",
    "svm.primal_objective",
    "svm.dual_objective",
    "svm.kkt_violations",
    "svm.tube_slack",
    "svm.svr_primal_objective",
    "svm.svr_dual_objective",
    "ensemble.variance_of_average",
    "decomposition.logcosh",
    "decomposition.negentropy",
    "scales",
    "stats",
    "information",
    "metrics",
    "model_selection",
    "impute.gap_probabilities",
    "impute.mar",
    "impute.mnar",
    "impute.rubins_rules",
]
JOBS = METHODS | BRIEF | OTHER_JOBS


@cache
def chapters():
    """The syntax tree of each chapter's code."""
    trees = []
    for path in sorted((PACKAGE.parent / "notebooks").glob("*.ipynb")):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        trees.append(ast.parse(re.sub(r"(?m)^%.*", "", code)))
    return trees


def is_show_source(node):
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("show_source")


@cache
def shown():
    """Everything that a chapter passes to `show_source`, by "package.name"."""
    found = {}
    for chapter in chapters():
        names = {}
        for node in chapter.body:
            if isinstance(node, ast.Import | ast.ImportFrom) and "mlteach" in ast.unparse(node):
                exec(ast.unparse(node), names)
        for call in filter(is_show_source, ast.walk(chapter)):
            for thing in (inspect.unwrap(eval(ast.unparse(a), names)) for a in call.args):
                name = f"{thing.__module__.split('.')[1]}.{thing.__qualname__}"
                found[name if found.get(name, thing) is thing else f"{name} (another)"] = thing
    return found


@cache
def lines_of(thing):
    """The places, as (file, line number), that show_source(thing) displays."""
    lines, first = inspect.getsourcelines(thing)
    return {(inspect.getfile(thing), first + i) for i in range(len(lines))}


def count_steps(job):
    """How often each line of the package runs: a list of (file, line, function, count)."""
    counts, root = Counter(), str(PACKAGE) + os.sep

    def on_call(frame, event, _):
        code = frame.f_code
        if not code.co_filename.startswith(root) or code.co_filename.endswith(DECORATORS):
            return None  # a decorator's steps are not there once the loop is compiled
        here = tallies.setdefault(code, Counter())

        def on_line(frame, event, _):
            if event == "line":
                here[frame.f_lineno] += 1
            return on_line

        return on_line

    tallies = {}
    sys.settrace(on_call)
    try:
        with warnings.catch_warnings(action="ignore"):
            job()
    finally:
        sys.settrace(None)
    for code, here in tallies.items():
        counts.update({(code.co_filename, line, code.co_qualname): n for line, n in here.items()})
    return [(*place, n) for place, n in counts.items() if place[2] != "<module>"]


def share_shown(steps):
    """The share of the steps that lie in shown functions, and the functions that take the rest."""
    visible = set().union(*map(lines_of, shown().values()))
    total, hidden = sum(step[-1] for step in steps), Counter()
    for file, line, function, n in steps:
        if (file, line) not in visible:
            hidden[f"{Path(file).stem}.{function}"] += n
    worst = ", ".join(f"{name} {n / total:.0%}" for name, n in hidden.most_common(6))
    return 1 - hidden.total() / total, f"of {total:,} steps, not shown: {worst}"


@pytest.fixture(scope="module")
def steps_of():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, __file__], **pipes) as counter:

        @cache
        def steps_of(name):
            print(name, file=counter.stdin)
            return json.loads(counter.stdout.readline())

        yield steps_of


def shown_in(package):
    return {name: thing for name, thing in shown().items() if name.startswith(f"{package}.")}


@cache
def names_that_chapters_reach():
    """What the chapters name outside `show_source`, what those functions name, and so on."""

    def names_in(node):
        if not is_show_source(node):
            yield getattr(node, "id", None) or getattr(node, "attr", None)
            for child in ast.iter_child_nodes(node):
                yield from names_in(child)

    uses = {}
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                uses.setdefault(node.name, set()).update(names_in(node))
            elif isinstance(node, ast.Assign):  # such as f1_score = _from_labels(f1)
                uses.setdefault(ast.unparse(node.targets[0]), set()).update(names_in(node.value))
    reached, new = set(), {name for chapter in chapters() for name in names_in(chapter)}
    while new:
        reached |= new
        new = set().union(*(uses.get(name, ()) for name in new)) - reached
    return reached


@pytest.mark.parametrize("name", METHODS)
def test_most_steps_of_a_method_are_shown(name, steps_of):
    share, rest = share_shown(steps_of(name))
    assert share >= LEAST_SHARE, rest


@pytest.mark.parametrize("name", BRIEF)
def test_most_steps_of_a_brief_method_are_shown_once_its_input_is_checked(name, steps_of):
    steps = [step for step in steps_of(name) if Path(step[0]).name not in INPUT_CHECKS]
    share, rest = share_shown(steps)
    assert share >= LEAST_SHARE, rest


@pytest.mark.parametrize("package", COVERED)
def test_every_shown_function_runs(package, steps_of):
    # A NamedTuple only names the fields that the functions beside it use.
    idle = {name: it for name, it in shown_in(package).items() if not hasattr(it, "_fields")}
    assert idle
    for name, thing in list(idle.items()):
        if {package, name} & {*STAND_ALONE} and thing.__name__ in names_that_chapters_reach():
            del idle[name]
    for job in JOBS:
        if idle:
            ran = {(file, line) for file, line, *_ in steps_of(job)}
            idle = {name: thing for name, thing in idle.items() if not ran & lines_of(thing)}
    assert list(idle) == []


@pytest.mark.parametrize("package", COVERED)
def test_a_shown_function_is_short_and_wears_no_compiler_flags(package):
    sources = {name: inspect.getsource(thing) for name, thing in shown_in(package).items()}
    assert [name for name, code in sources.items() if code.count("\n") > MOST_LINES] == []
    flags = r"@(compiled|part|njit)\(|np\.u(int\d+|intp)\("
    assert [name for name, code in sources.items() if re.search(flags, code)] == []


@pytest.mark.parametrize(
    "name", [name for name, kind in ESTIMATORS.items() if kind.__module__.split(".")[1] in COVERED]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_help_names_every_parameter_and_fitted_attribute(name):
    model = quick(name).fit(*table_for(name))
    kind = type(model)
    fitted = {a for a in [*vars(model), *dir(kind)] if a.endswith("_") and not a.startswith("_")}
    fitted -= {"n_features_in_", "feature_names_in_"}  # every estimator has these
    words = set(re.findall(r"\w+", vars(kind)["__doc__"] or ""))
    assert sorted({*model.get_params(deep=False), *fitted} - words) == []


if __name__ == "__main__":
    for name in sys.argv[1:]:
        share, rest = share_shown(count_steps(JOBS.get(name) or use(name)))
        print(f"{name}: {share:.0%} shown; {rest}")
    for line in [] if sys.argv[1:] else sys.stdin:
        print(json.dumps(count_steps(JOBS[line.strip()])), flush=True)
