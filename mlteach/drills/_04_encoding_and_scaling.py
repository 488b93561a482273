import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "Count the columns",
    hints=[
        "One-hot encoding gives a feature one column for each category, less the dropped one.",
        "Ordinal encoding, target encoding and scaling each turn one column into one column.",
    ],
    decimals=0,
)
def encoded_width(rng: np.random.Generator) -> Draw:
    brands, fuels, grades = rng.integers(8, 50), rng.integers(3, 6), rng.integers(4, 8)
    towns, numeric = 10 * rng.integers(20, 90), rng.integers(2, 10)
    width = brands - 1 + fuels - 1 + 2 + numeric
    return Draw(
        f"A table of used cars has {numeric} numeric features, which are standardised. Brand "
        f"({brands} categories) and fuel ({fuels}) are one-hot encoded, each with its first column "
        f"dropped. Condition ({grades} grades) is ordinal encoded. Town ({towns} categories) is "
        "target encoded with the price. Set `encoded_width` to the number of columns that result.",
        width,
        {
            "Each of the two one-hot features loses one column.": width + 2,
            "Ordinal encoding gives one column, whatever the number of grades.": width + grades - 1,
            "Target encoding gives one column, whatever the number of towns.": width + towns - 1,
        },
        f"1. Brand gives {brands - 1} columns, and fuel gives {fuels - 1}.\n"
        "2. Condition and town give one column each.\n"
        f"3. The numeric features keep their {numeric} columns.\n"
        f"4. The total is {brands - 1} + {fuels - 1} + 2 + {numeric} = {width}.",
    )


@drawn(
    "A smoothed target code",
    hints=[
        "Imagine m extra flats in the street, each rented at the overall mean.",
        "Add up the real and the imagined rents, and divide by their number.",
    ],
    decimals=1,
)
def street_code(rng: np.random.Generator) -> Draw:
    rents = 10 * rng.integers(80, 140, rng.integers(2, 5))
    overall, m = 50 * rng.integers(10, 16), rng.integers(2, 9)
    n, total = len(rents), rents.sum()
    code = (total + m * overall) / (n + m)
    return Draw(
        f"In a training set of flats, the mean rent is {overall}. The flats in one street have "
        f"rents of {listed(rents)}. Set `street_code` to that street's target code, "
        f"with smoothing $m = {m}$.",
        code,
        {
            "That is the street's own mean, with no smoothing.": total / n,
            "The overall mean counts m times, not once.": (total + overall) / (n + 1),
            "The street's mean counts once for each flat.": (total / n + m * overall) / (1 + m),
        },
        f"1. The street's {n} rents add up to {total}.\n"
        f"2. Smoothing adds {m} imagined rents of {overall}, which is {m * overall}.\n"
        f"3. The code is ({total} + {m * overall}) / ({n} + {m}) = {code:.1f}.",
    )
