import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "The variance after mean imputation",
    hints=[
        "Fill each missing value with the mean of the observed ones. That mean does not change.",
        "A filled value has deviation 0, but it still counts as a row.",
    ],
)
def filled_variance(rng: np.random.Generator) -> Draw:
    seen, missing = rng.integers(8, 25, 4), rng.integers(2, 7)
    seen[0] -= seen.sum() % 4  # so that the mean is whole
    squares, n = (seen - seen.mean()) ** 2, 4 + missing
    total = squares.sum()
    return Draw(
        f"A column has {n} rows. Four hold {listed(seen)}, and the others are "
        "missing. Set `filled_variance` to the column's variance after mean imputation. Let the "
        "variance divide by the number of values.",
        total / n,
        {
            "That is the variance before filling. Count the filled rows too.": total / 4,
            "Divide by n here, not by n − 1.": total / (n - 1),
            "Fill with the mean, not with 0.": np.append(seen, np.zeros(missing)).var(),
        },
        f"1. The observed mean is {seen.mean():g}, and it fills {missing} rows.\n"
        f"2. The observed squared deviations are {listed(squares)}.\n"
        f"3. The filled rows add 0, so the sum is {total:g}.\n"
        f"4. The variance is {total:g} / {n} = {total / n:.2f}.",
    )


@drawn(
    "Pool three tables",
    hints=[
        "W is the mean of the squared standard errors. B is the variance of the estimates.",
        "B divides by m − 1. Then T = W + (1 + 1/m)B, and the standard error is its square root.",
    ],
)
def pooled_error(rng: np.random.Generator) -> Draw:
    estimates, errors = rng.integers(40, 50, 3), rng.integers(2, 6, 3)
    estimates[0] -= estimates.sum() % 3  # so that the mean is whole
    W, B = np.mean(errors**2), estimates.var(ddof=1)
    T = W + 4 / 3 * B
    return Draw(
        f"Three imputed tables estimate a mean rent as {listed(estimates)}, with "
        f"standard errors {listed(errors)}. Set `pooled_error` to the standard error "
        "of the pooled estimate, by Rubin's rules.",
        np.sqrt(T),
        {
            "That is the total variance T. Take its square root.": T,
            "That uses W alone. Add the variance between the tables.": np.sqrt(W),
            "Multiply B by 1 + 1/m.": np.sqrt(W + B),
        },
        f"1. The squared standard errors add up to {np.sum(errors**2)}, so W = {W:.3f}.\n"
        f"2. The estimates have mean {estimates.mean():g}, and their squared deviations add up "
        f"to {2 * B:g}. So B = {2 * B:g} / 2 = {B:g}.\n"
        f"3. T = {W:.3f} + (4/3) × {B:g} = {T:.3f}.\n"
        f"4. The standard error is its square root, {np.sqrt(T):.2f}.",
    )
