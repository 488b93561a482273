import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "Three rates from four counts",
    hints=[
        "Find TP, FP and FN first. A positive row is a fraud.",
        "Precision is TP / alarms, and recall is TP / frauds. F1 is 2TP / (2TP + FP + FN).",
    ],
)
def detector_rates(rng: np.random.Generator) -> Draw:
    TP, FP, FN = rng.integers(10, 60), rng.integers(5, 80), rng.integers(5, 40)
    precision, recall, f1 = TP / (TP + FP), TP / (TP + FN), 2 * TP / (2 * TP + FP + FN)
    return Draw(
        f"Of 1,000 payments, {TP + FN} are frauds. A detector raises {TP + FP} alarms, and {TP} of "
        "those are frauds. Set `detector_rates` to the list `[precision, recall, F1]`, each "
        "between 0 and 1.",
        [precision, recall, f1],
        {
            "Precision divides by the alarms, and recall by the frauds.": [recall, precision, f1],
            "F1 is the harmonic mean of the two, not their plain mean.": [
                precision,
                recall,
                (precision + recall) / 2,
            ],
        },
        f"1. TP = {TP}, FP = {TP + FP} − {TP} = {FP}, and FN = {TP + FN} − {TP} = {FN}.\n"
        f"2. Precision is {TP} / {TP + FP} = {precision:.2f}.\n"
        f"3. Recall is {TP} / {TP + FN} = {recall:.2f}.\n"
        f"4. F1 is {2 * TP} / ({2 * TP} + {FP} + {FN}) = {f1:.2f}.",
    )


@drawn(
    "AUC by counting pairs",
    hints=[
        "For each bad loan, count the good loans with a lower score. A tie counts one half.",
        "Divide the total by the number of pairs of one bad and one good loan.",
    ],
)
def auc_by_pairs(rng: np.random.Generator) -> Draw:
    bad = np.sort(rng.choice(np.arange(2, 10), rng.integers(3, 5), replace=False)) / 10
    good = np.sort(rng.choice(np.arange(1, 9), rng.integers(4, 6), replace=False)) / 10
    wins, ties = (bad[:, None] > good).sum(axis=1), (bad[:, None] == good).sum(axis=1)
    points, pairs = wins + ties / 2, len(bad) * len(good)
    area = points.sum() / pairs
    return Draw(
        f"A model gives the bad loans the scores {listed(bad)}. It gives the good loans "
        f"{listed(good)}. Bad loans are the positive class. Set `auc_by_pairs` to the AUC.",
        area,
        {
            "A tie counts one half, not zero.": wins.sum() / pairs,
            "A tie counts one half, not one.": (wins + ties).sum() / pairs,
            "Count the pairs in which the bad loan has the higher score.": 1 - area,
        },
        f"1. There are {len(bad)} × {len(good)} = {pairs} pairs of a bad and a good loan.\n"
        f"2. Counting a tie as one half, the bad loans beat {listed(points)} good loans.\n"
        f"3. The AUC is {points.sum():g} / {pairs} = {area:.2f}.",
    )


@drawn(
    "MAE and RMSE",
    hints=[
        "Subtract each prediction from its price to get the four errors.",
        "MAE is the mean of their absolute values. For RMSE: square, take the mean, take the root.",
    ],
    decimals=1,
)
def valuation_errors(rng: np.random.Generator) -> Draw:
    prices, errors = 10 * rng.integers(12, 30, 4), 2 * rng.integers(-10, 11, 4)
    mae, mse = np.abs(errors).mean(), np.mean(errors**2)
    return Draw(
        f"Four houses sold for {listed(prices)}. A model had predicted "
        f"{listed(prices - errors)}. Set `valuation_errors` to the list `[MAE, RMSE]`.",
        [mae, mse**0.5],
        {
            "The second is the MSE. Take its square root.": [mae, mse],
            "Remove the signs before you take the mean.": [errors.mean(), mse**0.5],
            "Divide by 4 before you take the root.": [mae, (4 * mse) ** 0.5 / 4],
        },
        f"1. The errors are {listed(errors)}.\n"
        f"2. The mean of their absolute values is {mae:.1f}.\n"
        f"3. Their squares are {listed(errors**2)}, with mean {mse:g}.\n"
        f"4. The RMSE is the square root of that, {mse**0.5:.1f}.",
    )
