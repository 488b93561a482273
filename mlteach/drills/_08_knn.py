import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "A distance in standard units",
    hints=[
        "Find the difference in each feature, then divide it by that feature's standard deviation.",
        "Square the two scaled differences, add them, and take the square root.",
    ],
)
def scaled_distance(rng: np.random.Generator) -> Draw:
    area, year = 10 * rng.integers(110, 200), rng.integers(1950, 1985)
    more_area, more_years = 50 * rng.integers(2, 16), rng.integers(5, 26)
    sd_area, sd_year = rng.choice([200, 250, 400, 500]), rng.choice([10, 20, 25])
    a, b = more_area / sd_area, more_years / sd_year
    return Draw(
        f"One house has {area} square feet and was built in {year}. Another has "
        f"{area + more_area} square feet and was built in {year + more_years}. In the training "
        f"set, the standard deviations are {sd_area} square feet and {sd_year} years. Set "
        "`scaled_distance` to the Euclidean distance between the houses after standardising.",
        np.hypot(a, b),
        {
            "That is the distance in raw units. Scale first.": np.hypot(more_area, more_years),
            "That is the squared distance. Take its root.": a**2 + b**2,
            "That is the Manhattan distance. Square before you add.": a + b,
        },
        "Standardising subtracts the same mean from both houses, so the means cancel.\n\n"
        f"1. The areas differ by {more_area} / {sd_area} = {a:g} standard deviations.\n"
        f"2. The years differ by {more_years} / {sd_year} = {b:g} standard deviations.\n"
        rf"3. The distance is $\sqrt{{{a:g}^2 + {b:g}^2}} = {np.hypot(a, b):.2f}$.",
    )


@drawn(
    "A weighted vote",
    hints=[
        "Give each neighbour the weight 1 / distance.",
        "Add the weights of the neighbours that defaulted, and divide by the sum of all four.",
    ],
)
def default_share(rng: np.random.Generator) -> Draw:
    distances = np.sort(rng.choice([0.2, 0.25, 0.4, 0.5, 0.8, 1, 2, 2.5, 4, 5], 4, replace=False))
    bad = rng.permutation(4) < rng.integers(1, 4)
    weights, outcomes = 1 / distances, np.where(bad, "defaulted", "repaid")
    share = weights[bad].sum() / weights.sum()
    return Draw(
        "The four borrowers nearest to a new applicant are at distances "
        f"{listed(distances)}. In that order, they {', '.join(outcomes)}. "
        "With inverse-distance weights, set `default_share` to the share of the vote, between 0 "
        "and 1, that goes to *defaulted*.",
        share,
        {
            "That counts each neighbour once. Weight each by 1 / distance.": bad.mean(),
            "You weighted by distance. Use 1 / distance.": distances[bad].sum() / distances.sum(),
            "That is the share for repaid.": 1 - share,
        },
        f"1. The weights, 1 / distance, are {listed(weights)}.\n"
        f"2. They add up to {weights.sum():g}.\n"
        f"3. Those who defaulted have {weights[bad].sum():g} of that.\n"
        f"4. Their share is {weights[bad].sum():g} / {weights.sum():g} = {share:.2f}.",
    )
