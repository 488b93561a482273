import numpy as np

from mlteach.drills.parts import Draw, drawn


@drawn(
    "Double centring",
    hints=[
        "Square the distances. Each mean runs over a whole row or table, with its zeros.",
        "Subtract the means of row 1 and column 2, add the overall mean, and multiply by −½.",
    ],
)
def centred_entry(rng: np.random.Generator) -> Draw:
    a, b = rng.integers(3, 14, 2)
    c = rng.integers(abs(a - b) + 1, a + b)
    row, column, overall = (a**2 + b**2) / 3, (a**2 + c**2) / 3, 2 * (a**2 + b**2 + c**2) / 9
    entry = -(a**2 - row - column + overall) / 2
    return Draw(
        f"Three towns have the distances $D_{{12}} = {a}$, $D_{{13}} = {b}$ and $D_{{23}} = {c}$. "
        "Set `centred_entry` to the entry $B_{12}$ that double centring gives.",
        entry,
        {
            "Multiply by −½ at the end.": -2 * entry,
            "Add the overall mean back.": entry + overall / 2,
            "Square the distances first.": -(a - (2 * a + b + c) / 3 + 2 * (a + b + c) / 9) / 2,
        },
        f"1. The squared distances are {a**2}, {b**2} and {c**2}.\n"
        f"2. The mean of row 1 is (0 + {a**2} + {b**2}) / 3 = {row:.3f}.\n"
        f"3. The mean of column 2 is ({a**2} + 0 + {c**2}) / 3 = {column:.3f}.\n"
        f"4. The overall mean is 2 × {a**2 + b**2 + c**2} / 9 = {overall:.3f}.\n"
        f"5. So the entry is −½ × ({a**2} − {row:.3f} − {column:.3f} + {overall:.3f}) "
        f"= {entry:.2f}.",
    )


@drawn(
    "Local stress",
    hints=[
        "A linked pair adds its squared error.",
        "The one unlinked pair subtracts ρ times its distance on the map.",
    ],
)
def chain_stress(rng: np.random.Generator) -> Draw:
    true_ab, true_bc = rng.integers(3, 9, 2)
    ab, bc = true_ab + rng.choice([-2, -1, 2, 3]), true_bc + rng.choice([-2, 1, 2, 3])
    rho, errors = rng.integers(1, 10) / 10, (ab - true_ab) ** 2 + (bc - true_bc) ** 2
    repulsion = rho * (ab + bc)
    return Draw(
        f"A is linked to B at a true distance of {true_ab}, and B to C at {true_bc}. A and C are "
        f"not linked. A map on a line puts A at 0, B at {ab} and C at {ab + bc}. With "
        rf"$\rho = {rho:g}$, set `chain_stress` to the local stress.",
        errors - repulsion,
        {
            "Repulsion rewards distance, so subtract its term.": errors + repulsion,
            "The unlinked pair counts too.": errors,
            "Do not square the distance of the unlinked pair.": errors - rho * (ab + bc) ** 2,
        },
        f"1. On the map, the links have lengths {ab} and {bc}.\n"
        f"2. Their squared errors are ({ab} − {true_ab})² + ({bc} − {true_bc})² = {errors}.\n"
        f"3. The repulsion term is {rho:g} × {ab + bc} = {repulsion:g}.\n"
        f"4. The local stress is {errors} − {repulsion:g} = {errors - repulsion:.2f}.",
    )
