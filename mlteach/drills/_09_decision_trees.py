import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "The fall in Gini impurity",
    hints=[
        "With two classes and a share p of one of them, the Gini impurity is 2p(1 − p).",
        "Weight each child's impurity by its share of the rows, and subtract from the parent's.",
    ],
    decimals=3,
)
def gini_fall(rng: np.random.Generator) -> Draw | None:
    n_left, n_right = rng.choice([5, 8, 10, 12, 15, 20, 25], 2, replace=False)
    a, b, n = rng.integers(1, n_left), rng.integers(1, n_right), n_left + n_right
    p = np.array([(a + b) / n, a / n_left, b / n_right])
    parent, left, right = 2 * p * (1 - p)
    after = (n_left * left + n_right * right) / n
    if parent - after < 0.02:
        return None
    return Draw(
        f"A split sends {n_left} loans left, of which {a} went unpaid, and {n_right} loans right, "
        f"of which {b} went unpaid. Set `gini_fall` to the fall in Gini impurity.",
        parent - after,
        {
            "That is the impurity after the split. Subtract it from the parent's.": after,
            "Weight each child by its share of the rows.": parent - (left + right) / 2,
            "Add p(1 − p) for both classes, not just for one.": (parent - after) / 2,
        },
        "With two classes, the Gini impurity is $2p(1 - p)$.\n\n"
        f"1. The parent has p = {a + b}/{n}, so its impurity is {parent:.4f}.\n"
        f"2. The left child has {left:.4f}, and the right child has {right:.4f}.\n"
        f"3. With the weights {n_left}/{n} and {n_right}/{n}, their mean is {after:.4f}.\n"
        f"4. The fall is {parent:.4f} − {after:.4f} = {parent - after:.3f}.",
    )


@drawn(
    "The fall in squared error",
    hints=[
        "Find the mean target on each side of the threshold.",
        "Square the difference of the two means, and multiply by n_L · n_R / n.",
    ],
    decimals=1,
)
def sse_fall(rng: np.random.Generator) -> Draw | None:
    rents, k = np.sort(rng.choice(np.arange(4, 30), 5, replace=False)), int(rng.integers(1, 5))
    left, right, factor = rents[:k].mean(), rents[k:].mean(), k * (5 - k) / 5
    fall = factor * (right - left) ** 2
    return Draw(
        f"Flats with 1, 2, 3, 4 and 5 rooms have the rents {listed(rents)}. A "
        f"regression tree asks whether the number of rooms is at most {k}.5. Set `sse_fall` to "
        "the fall in the sum of squared errors.",
        fall,
        {
            "Multiply the squared difference by n_L · n_R / n.": (right - left) ** 2,
            "Square the difference of the means.": factor * (right - left),
            "That is the fall in the mean squared error. We want the sum.": fall / 5,
        },
        f"1. The left side has {k} of the rows, with mean {left:.3f}.\n"
        f"2. The right side has {5 - k}, with mean {right:.3f}.\n"
        f"3. The factor $n_L n_R / n$ is {k} × {5 - k} / 5 = {factor:g}.\n"
        f"4. The fall is {factor:g} × {right - left:.3f}² = {fall:.1f}.",
    )
