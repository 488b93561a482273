import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "Two kernels by hand",
    hints=[
        "The polynomial kernel needs the dot product. The RBF kernel needs the squared distance.",
        "They are (γ·x·z + r)² and exp(−γ·‖x − z‖²).",
    ],
)
def two_kernel_values(rng: np.random.Generator) -> Draw:
    x = rng.integers(1, 5, 2)
    z = x + rng.choice([-2, -1, 1, 2], 2)
    gamma, r = rng.choice([0.1, 0.2, 0.3, 0.4]), rng.integers(1, 4)
    dot, squared = x @ z, np.sum((x - z) ** 2)
    poly, rbf = (gamma * dot + r) ** 2, np.exp(-gamma * squared)
    return Draw(
        f"Let x = ({x[0]}, {x[1]}), z = ({z[0]}, {z[1]}) and γ = {gamma:g}. Set "
        "`two_kernel_values` to a list of two numbers: the polynomial kernel of degree 2 with "
        f"r = {r}, and the RBF kernel.",
        [poly, rbf],
        {
            "The RBF kernel takes the squared distance.": [poly, np.exp(-gamma * squared**0.5)],
            "Add r before you square.": [(gamma * dot) ** 2 + r, rbf],
            "The exponent of the RBF kernel is negative.": [poly, 1 / rbf],
        },
        f"1. The dot product is {dot}, and the squared distance is {squared}.\n"
        f"2. The polynomial kernel is ({gamma:g} × {dot} + {r})² = {poly:.2f}.\n"
        f"3. The RBF kernel is exp(−{gamma:g} × {squared}) = {rbf:.2f}.",
    )


@drawn(
    "The loss outside a tube",
    hints=[
        "Find the size of each residual, ignoring its sign.",
        "Subtract ε from each size. A row inside the tube has loss 0.",
    ],
)
def tube_penalty(rng: np.random.Generator) -> Draw:
    epsilon, C = rng.integers(2, 7), rng.choice([2, 3, 5])
    sizes = [rng.integers(1, epsilon), *(epsilon + rng.integers(1, 10, 3))]
    residuals = rng.permutation(np.array(sizes) * [rng.choice([-1, 1]), 1, -1, rng.choice([-1, 1])])
    f = rng.integers(20, 60, 4)
    loss = np.maximum(0, abs(residuals) - epsilon)
    return Draw(
        f"An SVR has ε = {epsilon} and C = {C}. Four rows have the targets "
        f"{listed(f + residuals)}, and it predicts {listed(f)}. Set "
        "`tube_penalty` to C times the sum of their ε-insensitive losses.",
        C * loss.sum(),
        {
            "Only the part beyond ε counts.": C * abs(residuals)[loss > 0].sum(),
            "A row inside the tube has loss 0, not less.": C * np.sum(abs(residuals) - epsilon),
            "Rows below the tube count too.": C * loss[residuals > 0].sum(),
            "That is the sum of the losses. Multiply it by C.": loss.sum(),
        },
        f"1. The residuals are {listed(residuals)}.\n"
        f"2. The parts of their sizes beyond {epsilon} are {listed(loss)}.\n"
        f"3. The penalty is {C} × {loss.sum()} = {C * loss.sum():.2f}.",
    )
