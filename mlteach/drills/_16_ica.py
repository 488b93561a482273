import numpy as np

from mlteach.drills.parts import Draw, drawn


@drawn(
    "Unmix two microphones",
    hints=[
        "Write x = As as two equations. Each row of A belongs to one microphone.",
        "Solve the two equations for s₁ and s₂, and check by mixing them again.",
    ],
    decimals=1,
)
def unmixed_pair(rng: np.random.Generator) -> Draw | None:
    A, s = rng.integers(1, 6, size=(2, 2)), rng.integers(-6, 7, size=2)
    (a, b), (c, d) = A
    determinant, x = a * d - b * c, A @ s
    if determinant == 0:
        return None
    return Draw(
        f"A mixing matrix has the rows ({a}, {b}) and ({c}, {d}). At one moment, the two "
        f"microphones record ({x[0]}, {x[1]}). Set `unmixed_pair` to the two sources at that "
        "moment, as a list.",
        list(s),
        {
            "That mixes the recording again. Use the inverse of A.": list(A @ x),
            "You swapped the rows and columns of A.": list(np.linalg.solve(A.T, x)),
        },
        f"1. The equations are ${a} s_1 + {b} s_2 = {x[0]}$ and ${c} s_1 + {d} s_2 = {x[1]}$.\n"
        f"2. Take {d} times the first, minus {b} times the second: "
        f"${determinant} s_1 = {determinant * s[0]}$.\n"
        f"3. So $s_1 = {s[0]}$, and the first equation gives $s_2 = {s[1]}$.",
    )


@drawn(
    "Whiten a row",
    hints=[
        "Find the row's score on each axis, by a dot product.",
        "Divide each score by its standard deviation, the square root of the eigenvalue.",
    ],
)
def whitened_row(rng: np.random.Generator) -> Draw:
    a, b = rng.permutation([0.6, 0.8])
    deviations = np.sort(rng.choice([0.5, 2, 4, 5, 10], size=2, replace=False))[::-1]
    row = rng.integers(-9, 10, size=2)
    scores = np.round(np.array([[a, b], [-b, a]]) @ row, 1)
    white = scores / deviations
    return Draw(
        f"A table has the principal axes ({a}, {b}) and ({-b}, {a}), with the eigenvalues "
        f"{deviations[0] ** 2:g} and {deviations[1] ** 2:g}. Set `whitened_row` to the centred row "
        f"({row[0]}, {row[1]}) after whitening, as a list of two numbers.",
        list(white),
        {
            "Those are the scores. Give each of them variance 1.": list(scores),
            "Divide by the square roots of the eigenvalues.": list(scores / deviations**2),
            "Find the scores on the two axes before you divide.": list(row / deviations),
        },
        f"1. The dot products with the axes are the scores, {scores[0]:zg} and {scores[1]:zg}.\n"
        f"2. The square roots of the eigenvalues are {deviations[0]:g} and {deviations[1]:g}.\n"
        f"3. Dividing each score by its root gives ({white[0]:zg}, {white[1]:zg}).",
    )
