import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "Three folds by hand",
    hints=[
        "The folds are rows 1 and 2, rows 3 and 4, and rows 5 and 6.",
        "Predict each fold by the mean of the other four rows. Then average the three MAEs.",
    ],
)
def three_fold_mae(rng: np.random.Generator) -> Draw:
    y = 2 * rng.integers(1, 16, 6)
    folds = y.reshape(3, 2)
    means = (y.sum() - folds.sum(axis=1)) / 4
    scores = np.abs(folds - means[:, None]).mean(axis=1)
    turns = [
        f"{turn + 1}. Hold out {a} and {b}. The other four have mean {means[turn]:g}, so the "
        f"MAE is {scores[turn]:g}.\n"
        for turn, (a, b) in enumerate(folds)
    ]
    return Draw(
        f"Six rows have the targets {listed(y)}. A model predicts the mean of its "
        "training rows. Set `three_fold_mae` to its mean absolute error by 3-fold "
        "cross-validation, without shuffling.",
        scores.mean(),
        {
            "That is the training error. Leave each fold out of its own mean.": np.abs(
                y - y.mean()
            ).mean(),
            "Average the three scores. Do not just add them.": scores.sum(),
        },
        "".join(turns) + f"4. The mean of the three scores is {scores.mean():.2f}.",
    )


@drawn(
    "The work in a grid search",
    hints=[
        "The grid holds every combination of the values. Each is fitted once for each fold.",
        "One fold is left out of each of those fits. At the end, the winner is fitted once more.",
    ],
    decimals=0,
)
def search_work(rng: np.random.Generator) -> Draw:
    n, k = 100 * int(rng.integers(3, 40)), int(rng.choice([4, 5, 10]))
    alphas, degrees = int(rng.integers(3, 10)), int(rng.integers(2, 5))
    fits, rows = alphas * degrees * k, n - n // k
    return Draw(
        f"`GridSearchCV` tries {alphas} values of `alpha` and {degrees} values of `degree`, with "
        f"{k} folds, on a training set of {n} rows. Then it refits the winner. Set `search_work` "
        "to a list of two numbers: how many fits there are in all, and how many rows each fit "
        "before the last one learns from.",
        [fits + 1, rows],
        {
            "Count the last fit too, on the whole training set.": [fits, rows],
            "Every value is combined with every other: multiply.": [
                (alphas + degrees) * k + 1,
                rows,
            ],
            "That is the size of the held-out fold. A fit learns from the others.": [
                fits + 1,
                n // k,
            ],
        },
        f"1. There are {alphas} × {degrees} = {alphas * degrees} combinations.\n"
        f"2. Each is fitted {k} times, which makes {fits} fits. The refit makes {fits + 1}.\n"
        f"3. A fold has {n // k} rows, so each fit in the search learns from {rows} rows.",
    )
