"""The local classifier, as pure code over unit vectors. Slow to import.

Each value's score starts from an item's likeness to the value's description. Logistic regression on the examples
corrects that score, and the nearest examples get a vote.
"""

from dataclasses import dataclass

import numpy as np

DESCRIPTION_WEIGHT = 15
PENALTY = 0.03
STEPS = 40
NEIGHBOUR_SHARPNESS = 40
NEIGHBOUR_VOTE = 0.5
EXAMPLES_FOR_A_FULL_VOTE = 3
MOST_NEIGHBOURS = 20_000
ROWS_AT_ONCE = 500
FOLDS = 5
UNKNOWN = -1
# The threshold is set by the low end of a one-sided 90% interval, so that a lucky sample does not loosen it.
CAUTION = 1.28


@dataclass(frozen=True)
class Field:
    descriptions: np.ndarray  # A row for each value; zeros where it has no description.
    answers: np.ndarray  # For each example, the index of its value, or UNKNOWN.


@dataclass(frozen=True)
class Prediction:
    choices: np.ndarray  # A row for each item, a column for each field.
    confidence: np.ndarray  # That every field is right.


def predict(fields: list[Field], examples: np.ndarray, items: np.ndarray) -> Prediction:
    chances = [_chances(field, examples, items) for field in fields]
    return Prediction(
        np.stack([of_field.argmax(axis=1) for of_field in chances], axis=1),
        np.prod([of_field.max(axis=1) for of_field in chances], axis=0),
    )


def cross_validate(fields: list[Field], examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each example that has every field: how sure a classifier that never saw it was, and whether right."""
    truth = np.stack([field.answers for field in fields], axis=1)
    folds = np.random.default_rng(0).permutation(len(examples)) % FOLDS
    confidence, right = np.zeros(len(examples)), np.zeros(len(examples), bool)
    for fold in range(min(FOLDS, len(examples))):
        held_out = folds == fold
        seen = [Field(field.descriptions, field.answers[~held_out]) for field in fields]
        guess = predict(seen, examples[~held_out], examples[held_out])
        confidence[held_out], right[held_out] = guess.confidence, (guess.choices == truth[held_out]).all(axis=1)
    whole = (truth != UNKNOWN).all(axis=1)
    return confidence[whole], right[whole]


def threshold(confidence: np.ndarray, right: np.ndarray, precision: float) -> float | None:
    """The lowest confidence from which up the answers reach `precision`, by Wilson's bound. None if there is none."""
    order = np.argsort(-confidence)
    ranked, count = confidence[order], np.arange(1, len(order) + 1)
    share, pull = right[order].cumsum() / count, CAUTION**2 / count
    low = (share + pull / 2 - np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    ends_a_tie = np.append(ranked[1:] < ranked[:-1], True)[: len(order)]
    reaching = np.flatnonzero((low >= precision) & ends_a_tie)
    return float(ranked[reaching[-1]]) if len(reaching) else None


def _chances(field: Field, examples: np.ndarray, items: np.ndarray) -> np.ndarray:
    known = field.answers != UNKNOWN
    examples, answers = examples[known], field.answers[known]
    scores = DESCRIPTION_WEIGHT * items @ field.descriptions.T
    if not len(answers):
        return _softmax(scores)
    weights, bias = _fit(field.descriptions, examples, answers)
    # Neighbours cannot vote for a value that has no examples, so they count for less until every value has some.
    counts = np.bincount(answers, minlength=len(field.descriptions))
    vote = NEIGHBOUR_VOTE * float(np.minimum(counts / EXAMPLES_FOR_A_FULL_VOTE, 1).mean()) ** 2
    neighbours = _vote(examples[-MOST_NEIGHBOURS:], answers[-MOST_NEIGHBOURS:], len(counts), items)
    return (1 - vote) * _softmax(scores + items @ weights + bias) + vote * neighbours


def _fit(descriptions: np.ndarray, examples: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.optimize import minimize

    # Each description counts as an example too, which keeps a few corrections from crowding out the other values.
    described = np.flatnonzero(descriptions.any(axis=1))
    vectors, answers = np.vstack([examples, descriptions[described]]), np.concatenate([answers, described])
    start, centre = DESCRIPTION_WEIGHT * vectors @ descriptions.T, vectors.mean(axis=0)
    inputs = np.hstack([vectors - centre, np.full((len(vectors), 1), 0.2, np.float32)])
    shape, rows = (inputs.shape[1], len(descriptions)), np.arange(len(answers))

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape).astype(np.float32)
        chances = _softmax(start + inputs @ weights)
        loss = -np.log(chances[rows, answers] + 1e-30).sum(dtype=float) + PENALTY / 2 * flat @ flat
        chances[rows, answers] -= 1
        return loss, (inputs.T @ chances).ravel() + PENALTY * flat

    fitted = minimize(loss_and_slope, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    weights = fitted.x.reshape(shape).astype(np.float32)
    return weights[:-1], inputs[0, -1] * weights[-1] - centre @ weights[:-1]


def _vote(examples: np.ndarray, answers: np.ndarray, values: int, items: np.ndarray) -> np.ndarray:
    ballots = np.eye(values, dtype=np.float32)[answers]
    parts = (items[start : start + ROWS_AT_ONCE] for start in range(0, len(items), ROWS_AT_ONCE))
    return np.vstack([_softmax(NEIGHBOUR_SHARPNESS * part @ examples.T) @ ballots for part in parts])


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)
