import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "The spread of a forest",
    hints=[
        "The variance of the average is ρσ² + (1 − ρ)σ²/B.",
        "Square the standard deviation first, and take a square root at the end.",
    ],
    decimals=1,
)
def forest_sd(rng: np.random.Generator) -> Draw:
    sd, rho = 5 * rng.integers(4, 19), rng.integers(1, 11) / 20
    B = rng.choice([2, 4, 5, 8, 10, 20])
    floor, rest = rho * sd**2, (1 - rho) * sd**2 / B
    answer = np.sqrt(floor + rest)
    return Draw(
        f"One tree's prediction for a house has standard deviation {sd}. Any two trees have "
        f"correlation {rho:g}. Set `forest_sd` to the standard deviation of the average of {B} "
        "trees.",
        answer,
        {
            "That is the variance. Take its square root.": floor + rest,
            "That would be right for uncorrelated trees. Include ρ.": sd / np.sqrt(B),
            "That is for infinitely many trees. Add the term with B.": np.sqrt(floor),
        },
        f"1. One tree has variance {sd}² = {sd**2}.\n"
        f"2. The floor is {rho:g} × {sd**2} = {floor:.2f}.\n"
        f"3. The other term is {1 - rho:g} × {sd**2} / {B} = {rest:.2f}.\n"
        f"4. They add up to {floor + rest:.2f}, whose square root is {answer:.1f}.",
    )


@drawn(
    "An out-of-bag prediction",
    hints=[
        "Find the samples that do not contain the row.",
        "Average the predictions of those trees only.",
    ],
    decimals=1,
)
def out_of_bag_price(rng: np.random.Generator) -> Draw | None:
    samples, prices = np.sort(rng.integers(1, 6, (5, 5))), 5 * rng.integers(30, 60, 5)
    row = rng.integers(1, 6)
    out = (samples != row).all(axis=1)
    if not 2 <= out.sum() <= 3 or prices[out].mean() == prices[~out].mean():
        return None
    lines = [f"| {b + 1} | {listed(samples[b])} | {prices[b]} |" for b in range(5)]
    answer = prices[out].mean()
    return Draw(
        "Five trees were grown on bootstrap samples of five houses.\n\n"
        f"| tree | houses drawn | prediction for house {row} |\n|---|---|---|\n"
        + "\n".join(lines)
        + f"\n\nSet `out_of_bag_price` to the out-of-bag prediction for house {row}.",
        answer,
        {
            "That uses all the trees. Leave out those that drew the house.": prices.mean(),
            "Those trees drew the house. Use the others.": prices[~out].mean(),
            "Divide by the number of trees that you used, not by 5.": prices[out].sum() / 5,
        },
        f"1. House {row} is out of bag for trees {listed(np.flatnonzero(out) + 1)}.\n"
        f"2. They predict {listed(prices[out])}.\n"
        f"3. The mean is {prices[out].sum()} / {out.sum()} = {answer:.1f}.",
    )
