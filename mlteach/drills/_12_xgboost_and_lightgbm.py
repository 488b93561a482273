import numpy as np

from mlteach.drills.parts import Draw, drawn


@drawn(
    "A leaf's weight under log loss",
    hints=[
        "Each loan has g = p − y and h = p(1 − p), where y is 1 for a bad loan.",
        "Add them up to get G and H. The weight is −G / (H + λ).",
    ],
)
def penalised_leaf(rng: np.random.Generator) -> Draw:
    while True:
        n, p = rng.integers(5, 21), rng.choice([0.1, 0.2, 0.3, 0.4, 0.6])
        bad, lam = rng.integers(2, n), rng.integers(1, 4)
        G, H = n * p - bad, n * p * (1 - p)
        weight = -G / (H + lam)
        if abs(weight) > 0.3 and abs(100 * weight % 1 - 0.5) > 0.05:
            break
    return Draw(
        f"A leaf holds {n} loans, and {bad} of them went bad. So far, the model gives each the "
        rf"probability {p:g} of going bad. With the log loss and $\lambda = {lam}$, set "
        "`penalised_leaf` to the leaf's best weight, before the learning rate is applied.",
        weight,
        {
            "The weight goes against the gradient: it is minus G / (H + λ).": -weight,
            "Add λ to the denominator.": -G / H,
            "h = 1 belongs to the squared loss. Here h = p(1 − p).": -G / (n + lam),
        },
        f"1. G = {n} × {p:g} − {bad} = {G:g}.\n"
        f"2. H = {n} × {p:g} × {1 - p:g} = {H:g}.\n"
        f"3. The weight is −G / (H + λ) = {-G:g} / {H + lam:g} = {weight:.2f}.",
    )


@drawn(
    "Pruning with γ",
    hints=[
        "Work from the bottom up. A split stays if it gains at least γ, or if one below it stays.",
        "Add up gain − γ over the splits that stay, even where that is negative.",
    ],
)
def pruned_gain(rng: np.random.Generator) -> Draw:
    gamma = rng.integers(4, 13)
    root, below = gamma + rng.integers(5, 30), gamma + rng.integers(4, 20)
    saved, lost = gamma - rng.choice([1, 2, 3], 2, replace=False)
    strong, weak = rng.permutation(["left", "right"])
    total = root + saved + below - 3 * gamma
    return Draw(
        f"A tree has four splits. Before γ is subtracted, the root's split gains {root}, its "
        f"{strong} child's gains {saved}, and its {weak} child's gains {lost}. The fourth split "
        f"is just below the {strong} child's, and gains {below}. Prune as XGBoost does, with "
        rf"$\gamma = {gamma}$. Set `pruned_gain` to the total gain of the splits that stay, after "
        "subtracting γ for each.",
        total,
        {
            "A weak split stays if a split below it stays.": root - gamma,
            "One weak split has nothing below it, so it is removed.": total + lost - gamma,
            "Subtract γ for each split that stays.": total + 3 * gamma,
        },
        f"1. The lowest split gains {below}, more than γ, so it stays.\n"
        f"2. The two splits above it then stay too, although one gains only {saved}.\n"
        f"3. The {weak} child's split gains less than γ and has none below it, so it goes.\n"
        f"4. The total is {root} + {saved} + {below} − 3 × {gamma} = {total}.",
    )
