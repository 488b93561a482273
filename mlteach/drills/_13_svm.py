import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "The slack of three rows",
    hints=[
        "Compute f = w·x + b for each row, and multiply it by the row's label.",
        "A row's slack is 1 − y·f, or 0 if that is negative.",
    ],
)
def total_slack(rng: np.random.Generator) -> Draw:
    w, b = rng.integers(1, 10, 2) / 10 * [1, -1], rng.integers(1, 10) / 10
    points = np.array([(p, q) for p in range(-5, 6) for q in range(-5, 6)])
    f, y = (points @ w + b).round(1), rng.permutation([1, -1, rng.choice([-1, 1])])
    rows = rng.choice(np.flatnonzero((f != 0) & (abs(f) < 3)), 3, replace=False)
    X, f = points[rows], f[rows]
    slack = np.maximum(0, 1 - y * f)
    described = ", ".join(
        f"({p}, {q}) with label {label:+d}" for (p, q), label in zip(X, y, strict=True)
    )
    return Draw(
        f"A linear SVM has weights ({w[0]:g}, {w[1]:g}) and intercept {b:g}. Three rows are "
        f"{described}. Set `total_slack` to the sum of their hinge losses.",
        slack.sum(),
        {
            "A slack is never negative.": np.sum(1 - y * f),
            "Multiply each f by its label first.": np.maximum(0, 1 - f).sum(),
            "Slack is measured from y·f = 1, not from 0.": np.maximum(0, -y * f).sum(),
        },
        f"1. The decision values f = w·x + b are {listed(f)}.\n"
        f"2. Times the labels, they are {listed(y * f)}.\n"
        f"3. The slacks max(0, 1 − y·f) are {', '.join(f'{v:.1f}' for v in slack)}.\n"
        f"4. Their sum is {slack.sum():.2f}.",
    )


@drawn(
    "From multipliers to a margin",
    hints=[
        "w is the sum of α·y·x over the support vectors.",
        "The width is 2 divided by the length of w.",
    ],
)
def width_from_alphas(rng: np.random.Generator) -> Draw:
    # A positive row, and two negative ones on the opposite edge: w is along `normal`.
    normal = rng.integers(1, 6, 2) * [1, rng.choice([-1, 1])]
    foot, along = rng.integers(-3, 4, 2), np.array([-normal[1], normal[0]])
    X = np.array([foot + normal, foot + along, foot - along])
    a = rng.integers(1, 10) / 500
    alpha, y = np.array([2 * a, a, a]), np.array([1, -1, -1])
    w = (alpha * y) @ X
    length = np.hypot(*w)
    places = [f"({p}, {q})" for p, q in X]
    return Draw(
        f"A linear SVM has three support vectors. The point {places[0]} has label +1 and "
        f"α = {2 * a:g}. The points {places[1]} and {places[2]} each have label −1 and α = {a:g}. "
        "Set `width_from_alphas` to the full width of the margin.",
        2 / length,
        {
            "That is one side of the margin. The width is 2 / ‖w‖.": 1 / length,
            "Divide by the length of w, not by its square.": 2 / length**2,
            "That is the length of w. The width is 2 divided by it.": length,
        },
        f"1. w = {2 * a:g}·{places[0]} − {a:g}·{places[1]} − {a:g}·{places[2]} = "
        f"({w[0]:g}, {w[1]:g}).\n"
        f"2. Its length is {length:.5f}.\n"
        f"3. The width is 2 divided by that length, {2 / length:.2f}.",
    )
