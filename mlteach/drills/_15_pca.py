import numpy as np

from mlteach.drills.parts import Draw, drawn


@drawn(
    "The share of the first component",
    hints=[
        "For variances a and b and covariance c, solve (a − λ)(b − λ) − c² = 0.",
        "Divide the larger root by the total variance, a + b.",
    ],
)
def leading_share(rng: np.random.Generator) -> Draw | None:
    a, b = rng.integers(2, 21, size=2)
    c = rng.integers(1, 11) * rng.choice([-1, 1])
    total, determinant = a + b, a * b - c**2
    if determinant <= 0:
        return None
    root = np.sqrt(total**2 - 4 * determinant)
    largest = (total + root) / 2
    return Draw(
        f"Two columns have variances {a} and {b}, and their covariance is {c}. Set "
        "`leading_share` to the share of the variance, between 0 and 1, that the first principal "
        "component explains.",
        largest / total,
        {
            "That is the eigenvalue. Divide it by the total variance.": largest,
            "That is the second component's share. Take the larger root.": 1 - largest / total,
            "That is one column's share. A blend of both varies more.": max(a, b) / total,
        },
        rf"1. The eigenvalues solve $({a} - \lambda)({b} - \lambda) - {c**2} = 0$."
        "\n"
        rf"2. Multiplied out, that is $\lambda^2 - {total}\lambda + {determinant} = 0$."
        "\n"
        rf"3. The larger root is $({total} + \sqrt{{{root**2:.0f}}})/2 = {largest:.3f}$."
        f"\n4. Its share is {largest:.3f} / {total} = {largest / total:.2f}.",
    )


@drawn(
    "Rebuild a row from one score",
    hints=[
        "Subtract the mean. The score is the dot product of the result with the axis.",
        "The reconstruction is the mean plus the score times the axis.",
    ],
)
def rebuilt_row(rng: np.random.Generator) -> Draw:
    axis = rng.permutation([0.6, 0.8]) * [1, rng.choice([-1, 1])]
    mean, centred = rng.integers(10, 40, size=2), rng.integers(-9, 10, size=2)
    row, score = mean + centred, round(centred @ axis, 1)
    rebuilt = mean + score * axis

    def pair(values: np.ndarray) -> str:
        return f"({values[0]:zg}, {values[1]:zg})"

    return Draw(
        f"A table has the column means {pair(mean)}, and its first principal axis is {pair(axis)}. "
        f"Set `rebuilt_row` to the reconstruction of the row {pair(row)} from one component, as a "
        "list of two numbers.",
        list(rebuilt),
        {
            "Add the mean back at the end.": list(score * axis),
            "Subtract the mean before you find the score.": list(mean + (row @ axis) * axis),
            "That is the row itself. One component cannot rebuild it exactly.": list(row),
        },
        f"1. The centred row is {pair(centred)}.\n"
        f"2. Its dot product with the axis is the score, {score:zg}.\n"
        f"3. The score times the axis is {pair(score * axis)}.\n"
        f"4. Adding the mean gives {pair(rebuilt)}.",
    )
