import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "A line by least squares",
    hints=[
        "Subtract the mean of x from each x, and the mean of y from each y.",
        "With centred values, the slope is Σxy / Σx². The line passes through the two means.",
    ],
)
def fitted_line(rng: np.random.Generator) -> Draw | None:
    x, y = np.sort(rng.choice(10, 4, replace=False)), rng.integers(1, 16, 4)
    dx, dy = x - x.mean(), y - y.mean()
    if x.sum() % 4 or y.sum() % 2 or dx @ dy == 0:
        return None
    slope, uncentred = dx @ dy / (dx @ dx), x @ y / (x @ x)
    intercept = y.mean() - slope * x.mean()
    return Draw(
        f"Four rows have $x = ({listed(x)})$ and $y = ({listed(y)})$. Fit $\\hat{{y}} = wx + b$ "
        "by least squares. Set `fitted_line` to the list `[w, b]`. Find $b$ before you round $w$.",
        [slope, intercept],
        {
            "Centre x and y before you form the sums.": [
                uncentred,
                y.mean() - uncentred * x.mean(),
            ],
            "The intercept is the mean of y minus w times the mean of x.": [slope, y.mean()],
            "Give the slope first.": [intercept, slope],
        },
        f"1. The means are {x.mean():g} and {y.mean():g}.\n"
        f"2. Centring gives $x = ({listed(dx)})$ and $y = ({listed(dy)})$.\n"
        rf"3. The slope is $\sum xy / \sum x^2 = {dx @ dy:g} / {dx @ dx:g} = {slope:.4f}$."
        "\n"
        rf"4. So $b = {y.mean():g} - ({slope:.4f}) \cdot {x.mean():g} = {intercept:.3f}$.",
    )


@drawn(
    "The lasso's objective",
    hints=[
        "The first term is the sum of the squared residuals, divided by 2n.",
        "The penalty is α times the sum of the absolute weights. The intercept is not penalised.",
    ],
)
def lasso_objective(rng: np.random.Generator) -> Draw:
    residuals = rng.integers(-3, 4, 4)
    residuals = np.append(residuals, -residuals.sum())
    weights = rng.permutation([rng.integers(1, 9) / 2, -rng.integers(1, 9) / 2, 0])
    intercept, alpha = rng.integers(2, 10), rng.choice([0.1, 0.2, 0.4, 0.5, 2])
    squares, size = residuals @ residuals, np.abs(weights).sum()
    error, penalty = squares / 10, alpha * size
    return Draw(
        f"A linear model has the weights $({listed(weights)})$ and the intercept {intercept}. Its "
        f"residuals on the five training rows are $({listed(residuals)})$. Set `lasso_objective` "
        rf"to the quantity that the lasso minimises, with $\alpha = {alpha:g}$.",
        error + penalty,
        {
            "Divide the sum of squares by 2n, not by n.": 2 * error + penalty,
            "Add the absolute values of the weights.": error + alpha * weights.sum(),
            "The intercept is not penalised.": error + penalty + alpha * intercept,
        },
        f"1. The squared residuals add up to {squares}.\n"
        f"2. Dividing by $2n = 10$ gives {error:g}.\n"
        f"3. The absolute weights add up to {size:g}, so the penalty is {penalty:g}.\n"
        f"4. The objective is {error:g} + {penalty:g} = {error + penalty:.2f}.",
    )
