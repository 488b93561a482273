import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "One round of gradient boosting",
    hints=[
        "A residual is the price minus the prediction. The leaf predicts the mean of the three.",
        "Multiply the leaf's value by the learning rate, and add it to the first prediction.",
    ],
)
def boosted_price(rng: np.random.Generator) -> Draw:
    before = 10 * rng.choice(np.arange(14, 30), 3, replace=False)
    step, spread = 5 * rng.choice([-6, -4, -3, -2, 2, 3, 4, 6]), rng.integers(1, 9)
    residuals = step + spread * np.array([2, -3, 1])
    eta = rng.choice([0.1, 0.2, 0.3, 0.4])
    after = before[0] + eta * step
    return Draw(
        f"Three houses sold for {listed(before + residuals)}. So far, a booster "
        f"predicts {listed(before)} for them. The next tree puts just these three in "
        f"one leaf. With the squared loss and the learning rate {eta:g}, set `boosted_price` to "
        "the new prediction for the **first** house.",
        after,
        {
            "Multiply the leaf's value by the learning rate.": before[0] + step,
            "A residual is the price minus the prediction.": before[0] - eta * step,
            "Use the leaf's mean residual, not the house's own.": before[0] + eta * residuals[0],
        },
        f"1. The residuals are {listed(residuals)}.\n"
        f"2. The leaf predicts their mean, {step}.\n"
        f"3. The new prediction is {before[0]} + {eta:g} × ({step}) = {after:g}.",
    )


@drawn(
    "AdaBoost's weighted vote",
    hints=[
        "A stump with weighted error ε gets the vote α = ½ ln((1 − ε) / ε).",
        "Add the votes of the stumps that say bad, and subtract those of the others.",
    ],
)
def adaboost_score(rng: np.random.Generator) -> Draw:
    while True:
        errors = rng.choice(np.arange(10, 42, 2), 3, replace=False) / 100
        signs = rng.permutation([1, -1, rng.choice([1, -1])])
        votes = np.log((1 - errors) / errors) / 2
        score = signs @ votes
        # Keep clear of the slips, and of a tie that rounding the votes would tip.
        if 0.1 < abs(score) < 0.9 and abs(100 * score % 1 - 0.5) > 0.2:
            break
    terms = " ".join(f"{term:+.4f}" for term in signs * votes)
    return Draw(
        f"AdaBoost's three stumps had the weighted errors {listed(errors)}. "
        f"For a new applicant they say {', '.join(np.where(signs > 0, 'bad', 'good'))}. Bad is +1 "
        r"and good is −1. Set `adaboost_score` to $F = \sum_m \alpha_m f_m$.",
        score,
        {
            "The vote has a factor ½ before the logarithm.": 2 * score,
            "Check the signs: bad is +1, and 1 − ε is on top of the fraction.": -score,
            "Each stump counts with its own vote α, not once.": signs.sum(),
        },
        r"1. The votes, $\frac12 \ln \frac{1 - \varepsilon}{\varepsilon}$, are "
        f"{', '.join(f'{vote:.4f}' for vote in votes)}.\n"
        f"2. With their signs, they add up to {terms} = {score:.2f}.\n"
        f"3. So the model says *{'bad' if score > 0 else 'good'}*.",
    )
