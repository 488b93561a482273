import numpy as np

from mlteach.drills.parts import Draw, drawn, listed


@drawn(
    "The error of a line",
    hints=[
        "Put each flipper length into the line, and subtract the result from the true mass.",
        "Drop the signs of the three errors, and then take their mean.",
    ],
    decimals=0,
)
def error_of_a_line(rng: np.random.Generator) -> Draw:
    w = rng.choice([40, 50, 60])
    b = 200 * w - 100 * rng.integers(40, 45)
    flippers = np.sort(rng.choice(np.arange(180, 231, 5), 3, replace=False))
    errors = 10 * rng.choice(np.arange(3, 50), 3, replace=False) * rng.permutation([1, 1, -1])
    predicted = w * flippers - b
    masses, sizes = predicted + errors, np.abs(errors)
    return Draw(
        f"A line predicts a penguin's mass in grams as {w} × flipper − {b}. Three test birds "
        f"have flippers of {listed(flippers)} mm. In that order, their true masses "
        f"are {listed(masses)} g. Set `error_of_a_line` to the mean absolute error.",
        sizes.mean(),
        {
            "Positive and negative errors have cancelled. Drop the signs first.": errors.mean(),
            "That is the sum of the absolute errors. Divide it by 3.": sizes.sum(),
            "That is the mean squared error. Drop the signs without squaring.": np.mean(errors**2),
        },
        f"1. The line predicts {listed(predicted)}.\n"
        f"2. The errors, true minus predicted, are {listed(errors)}.\n"
        f"3. Without their signs, they add up to {sizes.sum()}.\n"
        f"4. The mean absolute error is {sizes.sum()} / 3 ≈ {sizes.mean():.0f}.",
    )


@drawn(
    "The baseline's accuracy",
    hints=[
        "The baseline learns one thing from the training set: which class is the commonest there.",
        "It predicts that class for every test bird. For what share of them is it right?",
    ],
)
def commonest_class_score(rng: np.random.Generator) -> Draw:
    species = ["Adelie", "Chinstrap", "Gentoo"]
    train = rng.choice(np.arange(40, 130), 3, replace=False)
    size = rng.choice([50, 60, 70, 90, 100])
    test = rng.multinomial(size - 15, rng.dirichlet(train / 25)) + 5
    chosen = train.argmax()
    accuracy = test[chosen] / size

    def listed(counts: np.ndarray) -> str:
        return "{} Adelie, {} Chinstrap and {} Gentoo penguins".format(*counts)

    return Draw(
        f"A training set has {listed(train)}. The test set has {listed(test)}. A baseline is "
        "fitted to the training set, and always predicts the commonest class. Set "
        "`commonest_class_score` to its accuracy on the test set, between 0 and 1.",
        accuracy,
        {
            "That is its accuracy on the training set.": train.max() / train.sum(),
            "The baseline must choose its class from the training set.": test.max() / size,
            "That is the share that it gets wrong.": 1 - accuracy,
            "That is the number that it gets right. Divide by the test set's size.": test[chosen],
        },
        f"1. The commonest class in the training set is {species[chosen]}.\n"
        f"2. The test set has {size} birds, and {test[chosen]} of them are {species[chosen]}.\n"
        f"3. The accuracy is {test[chosen]} / {size} ≈ {accuracy:.2f}.",
    )
