import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "A new unit and a new zero",
    hints=[
        "The mean is recoded in the same way as any one value.",
        "Adding a number to every value does not change their spread. Multiplying does.",
    ],
    decimals=1,
)
def recoded_summary(rng: np.random.Generator) -> Draw:
    mean, sd = rng.integers(12, 40), rng.integers(2, 10)
    a, b = rng.choice([0.5, 1.5, 2, 2.5, 3, 4]), rng.integers(5, 31)
    new_mean, new_sd = a * mean + b, a * sd
    return Draw(
        f"The marks in a test have mean {mean} and standard deviation {sd}. The teacher recodes "
        f"every mark $x$ as ${a:g}x + {b}$. Set `recoded_summary` to a list of two numbers: the "
        "new mean and the new standard deviation.",
        [new_mean, new_sd],
        {
            "Adding a number to every mark does not change their spread.": [new_mean, new_sd + b],
            "Multiplying every mark also multiplies the standard deviation.": [new_mean, sd],
            "The variance is multiplied by a², but the standard deviation by a.": [
                new_mean,
                a**2 * sd,
            ],
            "The mean moves with the marks, so add the constant to it.": [a * mean, new_sd],
        },
        f"1. The mean is recoded like a mark: {a:g} × {mean} + {b} = {new_mean:g}.\n"
        f"2. The {b} cancels from each difference between a mark and the mean.\n"
        f"3. So the standard deviation is {a:g} × {sd} = {new_sd:g}.",
    )


@drawn(
    "Two codings of the same ratings",
    hints=[
        "A café's mean is the sum of count × code, divided by its number of guests.",
        "Find both means under the first coding, and subtract. Then do the same for the second.",
    ],
)
def lead_under_codings(rng: np.random.Generator) -> Draw:
    first = rng.multinomial(7, [0.4, 0.2, 0.4]) + 1
    second = rng.multinomial(17, [0.15, 0.7, 0.15]) + 1
    top = rng.integers(5, 10)
    codings = np.array([[1, 2, 3], [1, 2, top]])
    means_a, means_b = codings @ first / 10, codings @ second / 20
    leads = means_a - means_b
    return Draw(
        "Guests rate a café as *bad*, *fine* or *good*. In that order, café A has the counts "
        f"{listed(first)}, and café B has {listed(second)}. Find A's "
        f"mean minus B's mean with the codes 1, 2, 3, and then with the codes 1, 2, {top}. Set "
        "`lead_under_codings` to a list of the two results.",
        list(leads),
        {
            "Subtract B's mean from A's, not A's from B's.": list(-leads),
            "Those compare totals. Divide each by its café's number of guests.": list(
                codings @ (first - second)
            ),
            "The second coding changes the means. Work them out again.": [leads[0], leads[0]],
        },
        "Café A has 10 guests, and café B has 20.\n\n"
        + "\n".join(
            f"{i + 1}. With the codes 1, 2, {codes[2]}: A's mean is {codes @ first} / 10 = "
            f"{means_a[i]:g}, and B's is {codes @ second} / 20 = {means_b[i]:g}. "
            f"The difference is {leads[i]:.2f}."
            for i, codes in enumerate(codings)
        ),
    )
