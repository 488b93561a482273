import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "A z-score",
    hints=[
        "Find the mean, and then each value's deviation from it.",
        "The standard deviation is the square root of the mean squared deviation.",
    ],
)
def top_z_score(rng: np.random.Generator) -> Draw | None:
    values = rng.integers(2, 20, 5)
    mean, top = values.mean(), values.max()
    if values.sum() % 5 or top == mean:
        return None
    squares = (values - mean) ** 2
    variance, sd = values.var(), values.std()
    return Draw(
        f"Five parcels took {listed(values)} days to arrive. Set `top_z_score` to "
        "the z-score of the slowest. Let the variance divide by the number of values.",
        (top - mean) / sd,
        {
            "Divide by the standard deviation, not by the variance.": (top - mean) / variance,
            "Your variance divides by n − 1. Use n here.": (top - mean) / values.std(ddof=1),
            "Subtract the mean before you divide.": top / sd,
        },
        f"1. The mean is {values.sum()} / 5 = {mean:g}.\n"
        f"2. The squared deviations are {listed(squares)}.\n"
        f"3. Their mean is {variance:g}, so the standard deviation is {sd:.3f}.\n"
        f"4. The z-score is ({top} − {mean:g}) / {sd:.3f} = {(top - mean) / sd:.2f}.",
    )


@drawn(
    "A correlation",
    hints=[
        "Subtract each column's mean, and multiply the two deviations of each shop.",
        "Divide the mean of those products by both standard deviations.",
    ],
)
def shop_correlation(rng: np.random.Generator) -> Draw | None:
    x, y = rng.integers(4, 10, (2, 4))
    x[0], y[-1] = x[0] - x.sum() % 4, y[-1] - y.sum() % 4  # so that both means are whole
    dx, dy = x - x.mean(), y - y.mean()
    covariance = (dx * dy).mean()
    if covariance == 0:
        return None
    r = covariance / (x.std() * y.std())
    return Draw(
        f"Four shops have {listed(x)} employees. In the same order, they got "
        f"{listed(y)} complaints. Set `shop_correlation` to Pearson's correlation "
        "between employees and complaints.",
        r,
        {
            "That is the covariance. Divide it by both standard deviations.": covariance,
            "Divide by the standard deviations, not the variances.": r / (x.std() * y.std()),
            "Subtract each column's mean first.": x @ y / np.sqrt((x @ x) * (y @ y)),
        },
        f"1. The means are {x.mean():g} and {y.mean():g}.\n"
        f"2. The deviations are ({listed(dx)}) and "
        f"({listed(dy)}).\n"
        f"3. Their mean product, the covariance, is {covariance:g}.\n"
        f"4. The variances are {x.var():g} and {y.var():g}.\n"
        rf"5. So $r = {covariance:g} / \sqrt{{{x.var():g} \times {y.var():g}}} = {r:.2f}$.",
    )
