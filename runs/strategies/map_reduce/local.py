"""Labels a map's items with the local classifier. Blocking, and slow to import."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from runs.engine.outcomes import LeaseLost
from runs.models import Dataset, Run, Status
from runs.models.run import subtree
from runs.sources.datasets import as_text
from runs.sources.text_vectors import vectors_of
from runs.strategies.map_reduce.cascade import Calibration, Guess, audit_size, draw
from runs.strategies.map_reduce.classifier import UNKNOWN, Field, cross_validate, predict, threshold
from runs.strategies.map_reduce.examples import read_examples
from runs.strategies.map_reduce.neighbours import Texts
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.recipe import Recipe

Known = dict[str, dict[str, Any]]  # The right values, by text.


class Labeller:
    """Learns from the recipe's examples, and from what the model said of the `sample` positions."""

    def __init__(self, map_id: str, plan: MapPlan, sample: Iterable[int]) -> None:
        self._map_id = map_id
        self._plan = plan
        self._texts = plan.bare_texts()
        sampled = {position: self._texts.pop(position) for position in sample}
        self._known = (_model_answers(map_id, plan, sampled) if sampled else {}) | _examples(plan)
        self._examples = self._embedded(list(self._known))
        self._fields = [_field(plan.recipe, name, self._known) for name in plan.recipe.field_names]

    def calibrate(self) -> Calibration:
        precision = self._plan.recipe.precision
        confidence, right = cross_validate(self._fields, self._examples)
        lowest = threshold(confidence, right, precision)
        return Calibration(
            precision=precision,
            against="model" if self._plan.sample else "examples",
            held_out=len(right),
            threshold=lowest,
            reached=None if lowest is None else float(right[confidence >= lowest].mean()),
        )

    def guesses(self, lowest: float | None = 0) -> dict[str, Guess]:
        """By position. An item under the `lowest` confidence is routed to the model."""
        texts, recipe = {at: text for at, text in self._texts.items() if text.strip()}, self._plan.recipe
        if not texts:
            return {}
        guess = predict(self._fields, self._examples, self._embedded(list(texts.values())))
        guesses = {}
        for position, choices, confidence in zip(texts, guess.choices.tolist(), guess.confidence.tolist(), strict=True):
            fields = {name: values[at] for (name, values), at in zip(recipe.choices.items(), choices, strict=True)}
            is_sure = lowest is not None and confidence >= lowest
            guesses[position] = Guess(
                fields=fields, confidence=round(confidence, 4), route="keep" if is_sure else "model"
            )
        if recipe.calls_a_model:
            kept = {position: texts[position] for position, each in guesses.items() if each["route"] == "keep"}
            for position in draw(kept, audit_size(len(kept)), "audit"):
                guesses[position]["route"] = "audit"
        return {str(position): each for position, each in guesses.items()}

    def _embedded(self, texts: list[str]) -> Texts:
        return Texts(np.array(texts, object), vectors_of(texts, self._check_running))

    def _check_running(self) -> None:
        """A long list takes minutes to embed, and a cancel should not wait for that."""
        if not Run.objects.filter(id=self._map_id, status=Status.RUNNING).exists():
            raise LeaseLost


def _examples(plan: MapPlan) -> Known:
    if plan.recipe.examples is None:
        return {}
    examples = read_examples(Dataset.objects.get(id=plan.recipe.examples), plan.recipe, plan.columns)
    return {plan.bare_text(example.inputs): example.fields for example in examples}


def _model_answers(map_id: str, plan: MapPlan, sampled: dict[int, str]) -> Known:
    """A reused answer that came from a classifier teaches nothing."""
    positions = plan.items().filter(position__in=sampled).values_list("item_id", "position")
    texts = {item_id: sampled[position] for item_id, position in positions}
    done = Run.objects.filter(subtree(map_id), kind="item", status=Status.DONE).order_by("id")
    return {
        texts[item_id]: output["fields"]
        for item_id, output in done.values_list("item_id", "output")
        if item_id in texts and output and output.get("original", {}).get("worker") != "local"
    }


def _field(recipe: Recipe, name: str, known: Known) -> Field:
    values = [as_text(value) for value in recipe.choices[name]]
    texts = recipe.descriptions(name)
    descriptions = vectors_of(texts) * np.array([bool(text) for text in texts])[:, None]
    index = {value: at for at, value in enumerate(values)}
    answers = [index[as_text(fields[name])] if name in fields else UNKNOWN for fields in known.values()]
    return Field(descriptions, np.array(answers, int))
