"""The local classifier, as pure code over unit vectors. Slow to import.

Each value's score starts from an item's likeness to the value's description. Logistic regression on the examples
corrects that score, and where it leaves doubt the nearest examples get a vote.
"""

from dataclasses import dataclass

import numpy as np

from runs.strategies.map_reduce.neighbours import Texts, vote

DESCRIPTION_WEIGHT = 15
PENALTY = 0.03
STEPS = 40
BEYOND_DOUBT = 0.9
NEIGHBOUR_VOTE = 0.9
EXAMPLES_FOR_A_FULL_VOTE = 3
MOST_VOTERS = 20_000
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
    confidence: np.ndarray  # From 0 to 1: how far each field's choice leads the next, multiplied together.


def predict(fields: list[Field], examples: Texts, items: Texts) -> Prediction:
    chances = [_chances(field, examples, items) for field in fields]
    return Prediction(
        np.stack([of_field.argmax(axis=1) for of_field in chances], axis=1),
        np.prod([_lead(of_field) for of_field in chances], axis=0),
    )


def cross_validate(fields: list[Field], examples: Texts) -> tuple[np.ndarray, np.ndarray]:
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


def _chances(field: Field, examples: Texts, items: Texts) -> np.ndarray:
    known = field.answers != UNKNOWN
    examples, answers = examples[known], field.answers[known]
    scores = DESCRIPTION_WEIGHT * items.vectors @ field.descriptions.T
    if not len(answers):
        return _softmax(scores)
    weights, bias = _fit(field.descriptions, examples.vectors, answers)
    chances = _softmax(scores + items.vectors @ weights + bias)
    # Neighbours cannot vote for a value that has no examples, so they count for less until every value has some.
    counts = np.bincount(answers, minlength=len(field.descriptions))
    share = NEIGHBOUR_VOTE * float(np.minimum(counts / EXAMPLES_FOR_A_FULL_VOTE, 1).mean()) ** 2
    ballots, in_doubt = np.eye(len(counts), dtype=np.float32)[answers], chances.max(axis=1) < BEYOND_DOUBT
    votes = vote(examples[-MOST_VOTERS:], ballots[-MOST_VOTERS:], items[in_doubt])
    chances[in_doubt] = (1 - share) * chances[in_doubt] + share * votes
    return chances


def _lead(chances: np.ndarray) -> np.ndarray:
    ordered = np.sort(chances, axis=1)
    return (ordered[:, -1] - ordered[:, -2:-1].sum(axis=1)).clip(0, 1)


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


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)
