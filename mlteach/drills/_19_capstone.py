import numpy as np

from mlteach.drills.parts import Draw, drawn


@drawn(
    "The expected profit of a loan",
    hints=[
        "Work out what the loan earns if it is good, and what it loses if it is bad.",
        "Weight the gain by 1 − p and the loss by p, and subtract.",
    ],
    decimals=1,
)
def expected_loan_profit(rng: np.random.Generator) -> Draw:
    amount, years = 500 * rng.integers(1, 9), rng.integers(2, 7)
    margin, lost, p = rng.integers(3, 9), 10 * rng.integers(4, 9), rng.integers(2, 16) / 50
    gain, loss = amount * margin * years / 100, amount * lost / 100
    profit = (1 - p) * gain - p * loss
    return Draw(
        f"A loan of {amount} runs for {12 * years} months. If it is good, it earns {margin}% of "
        f"its amount each year. If it is bad, it earns nothing and loses {lost}% of its amount. "
        f"It goes bad with probability {p:g}. Set `expected_loan_profit` to the expected profit "
        "of granting it.",
        profit,
        {
            "Only a good loan earns the gain. Weight it by 1 − p.": gain - p * loss,
            "The loan earns its margin in every year.": (1 - p) * gain / years - p * loss,
            "The probability is that of a bad loan, so it goes with the loss.": (
                p * gain - (1 - p) * loss
            ),
        },
        f"1. If it is good, it earns {amount} × {margin / 100:g} × {years} = {gain:g}.\n"
        f"2. If it is bad, it loses {amount} × {lost / 100:g} = {loss:g}.\n"
        f"3. The expected profit is {1 - p:g} × {gain:g} − {p:g} × {loss:g} = {profit:.1f}.",
    )


@drawn(
    "The saving over a baseline",
    hints=[
        "Find three total costs: the model's, that of refusing all, and that of lending to all.",
        "Subtract the model's from the smaller of the other two, and divide by all the applicants.",
    ],
)
def saving_per_applicant(rng: np.random.Generator) -> Draw | None:
    bad, cost = 5 * rng.integers(6, 15), rng.integers(2, 9)
    good, fp, fn = 200 - bad, 2 * rng.integers(8, 25), 2 * rng.integers(2, 8)
    model, (best, worst) = fp + cost * fn, sorted([good, cost * bad])
    if model >= best:
        return None
    saving = (best - model) / 200
    return Draw(
        f"A test set has {good} good and {bad} bad applicants. A model refuses {fp} of the good "
        f"ones, at a cost of 1 each. It lends to {fn} of the bad ones, at a cost of {cost} each. "
        "The baseline is the cheaper of refusing everybody and lending to everybody. Set "
        "`saving_per_applicant` to how much less the model costs than that, per applicant.",
        saving,
        {
            "Compare with the cheaper of the two baselines.": (worst - model) / 200,
            "That is the model's own cost. Subtract it from the baseline's.": model / 200,
            "That is the total saving. Divide by all the applicants.": best - model,
        },
        f"1. The model costs {fp} + {cost} × {fn} = {model}.\n"
        f"2. Refusing everybody costs {good}. Lending to all costs {cost} × {bad} = {cost * bad}.\n"
        f"3. The saving is ({best} − {model}) / 200 = {saving:.2f}.",
    )
