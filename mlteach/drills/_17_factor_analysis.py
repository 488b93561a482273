import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "One round of principal axes",
    hints=[
        "Subtract ψ from the diagonal. The top eigenvalue is then the sum of any one row.",
        "A squared loading is the eigenvalue times the square of the eigenvector's entry.",
    ],
    decimals=3,
)
def next_uniqueness(rng: np.random.Generator) -> Draw:
    d, r = rng.choice([4, 5]), 2 * rng.integers(10, 36) / 100
    psi = rng.integers(2, 16) / 20 if d == 5 else rng.integers(5, 40) / 50
    top = 1 - psi + (d - 1) * r
    return Draw(
        f"Every pair of {d} ratings correlates at {r:g}. We fit one factor by iterated principal "
        rf"axes, and every uniqueness is now {psi:g}. The top eigenvector of $R - \Psi$ has every "
        rf"entry equal to $1/\sqrt{{{d}}}$. Set `next_uniqueness` to the uniqueness after one "
        "more round.",
        1 - top / d,
        {
            "That is the communality. Subtract it from 1.": top / d,
            "Subtract ψ from the diagonal first.": 1 - (top + psi) / d,
            "Square the loading to get the communality.": 1 - np.sqrt(top / d),
        },
        rf"1. The diagonal of $R - \Psi$ is 1 − {psi:g} = {1 - psi:g}."
        "\n2. The eigenvector's entries are equal, so its eigenvalue is the sum of a row: "
        f"{1 - psi:g} + {d - 1} × {r:g} = {top:g}.\n"
        f"3. Each squared loading is {top:g} / {d} = {top / d:g}.\n"
        f"4. The uniqueness is 1 − {top / d:g} = {1 - top / d:.3f}.",
    )


@drawn(
    "Three rotation criteria",
    hints=[
        "The criterion is the sum of fourth powers, minus γ/d times the sum of the squared sizes.",
        "γ is 0 for quartimax, k/2 for equamax, and d(k − 1)/(d + k − 2) for parsimax.",
    ],
)
def three_criteria(rng: np.random.Generator) -> Draw:
    d, sizes = rng.integers(11, 17), np.sort(rng.integers(2, 7, 3))[::-1] / 2
    Q = round(sizes.sum() * rng.uniform(0.55, 0.7), 1)
    squares, parsimax = np.sum(sizes**2), 2 * d / (d + 1)
    gammas = np.array([0, 1.5, parsimax])
    values = Q - gammas / d * squares
    return Draw(
        f"A table of loadings has {d} rows and 3 factors. The fourth powers of all its entries "
        f"add up to {Q:g}. The factors' sizes (their sums of squared loadings) are "
        f"{listed(sizes)}. Set `three_criteria` to a list of its quartimax, "
        "equamax and parsimax criteria.",
        values,
        {
            "Square each size before you add them.": Q - gammas / d * sizes.sum(),
            "Divide γ by the number of rows, d.": Q - gammas * squares,
            "γ = 1 is varimax. Equamax has γ = k/2.": [Q, Q - squares / d, values[2]],
        },
        f"1. The squared sizes add up to {squares:g}.\n"
        f"2. Quartimax has γ = 0, so it is {Q:g}.\n"
        f"3. Equamax has γ = 1.5: {Q:g} − 1.5 / {d} × {squares:g} = {values[1]:.2f}.\n"
        f"4. Parsimax has γ = {2 * d} / {d + 1}, so γ/d = 2 / {d + 1}: "
        f"{Q:g} − 2 / {d + 1} × {squares:g} = {values[2]:.2f}.",
    )
