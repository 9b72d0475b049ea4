from dataclasses import dataclass
from typing import Any

from django import forms
from django.forms import BoundField

from runs.forms.launch import LaunchForm
from runs.llm.provider import configured_provider
from runs.models import ModelAlias
from runs.models.access import visible_projects
from runs.strategies.research.briefs import flag
from runs.strategies.research.plan import EXTRACTIVE, MOST_READERS, Contract
from runs.strategies.research.quote import default_model

SPLITS = {
    "": "Split it for me",
    "briefs": "I will write the briefs",
    "learn": "Learn: API, architecture, snippets, quick reference, testing",
    "trace": "Trace: files, git history, issues, notes",
    "single": "Do not split it: one reader",
}
BRIEFS = [f"brief{number}" for number in range(1, MOST_READERS + 1)]
TERMS = ("max_words", "sections", "min_citations")


@dataclass(frozen=True)
class BriefRow:
    question: BoundField
    terms: list[BoundField]
    flag: str


class ResearchForm(LaunchForm):
    kind = "research"
    needs = "It needs a project and a question, and at least one brief if you split it yourself."

    project = forms.ChoiceField(required=False)
    question = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "How does a failed request get retried?"}),
        help_text="A bug report or a traceback works too.",
    )
    split = forms.ChoiceField(label="How to split it", choices=SPLITS, required=False)
    model = forms.ChoiceField(label="Readers", required=False)
    lead_model = forms.ChoiceField(label="Lead", required=False, initial="smart")
    judge = forms.BooleanField(
        label="Judge whether each quote supports its claim", required=False, help_text="One cheap call for each reader."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.has_model = configured_provider() is not None
        self.projects = list(visible_projects(self.user).values_list("name", flat=True))
        aliases = {alias.name: f"{alias.name} ({alias.model_id})" for alias in ModelAlias.objects.all()}
        for name in (self.data.get(field) or self.initial.get(field) for field in ("model", "lead_model")):
            if name and name != EXTRACTIVE:
                aliases.setdefault(name, name)  # A launch through the API may have named a model by its id.
        choices = {
            "project": {name: name for name in self.projects},
            "model": (aliases if self.has_model else {}) | {EXTRACTIVE: "The extractive reader: free, no model"},
            "lead_model": aliases,
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        self.fields["model"].initial = default_model()
        self._add_contract("contract")
        for number, name in enumerate(BRIEFS, 1):
            self.fields[name] = forms.CharField(label=f"Brief {number}", required=False)
            self._add_contract(name)

    @property
    def contract_fields(self) -> list[BoundField]:
        return self._terms("contract")

    @property
    def brief_rows(self) -> list[BriefRow]:
        return [BriefRow(self[name], self._terms(name), flag(self[name].value() or "")) for name in BRIEFS]

    def spec_fields(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        split, shared = data["split"], self._contract("contract")
        briefs = [
            {"question": data[name], "contract": shared | own if (own := self._contract(name)) else None}
            for name in BRIEFS
            if split == "briefs" and data[name]
        ]
        if not data["project"] or not (data["question"] or split == "learn") or (split == "briefs" and not briefs):
            return None
        return {
            "project": data["project"],
            "question": data["question"],
            "briefs": briefs,
            "preset": split if split in ("learn", "trace") else None,
            "single_reader": split == "single",
            "contract": shared,
            "model": data["model"] or None,
            "lead_model": data["lead_model"] or "smart",
            "judge": data["judge"] and data["model"] != EXTRACTIVE,
        }

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        split = "briefs" if launch.get("briefs") else "single" if launch.get("single_reader") else launch.get("preset")
        initial = {name: value for name, value in launch.items() if value is not None} | {"split": split}
        contracts = {"contract": launch.get("contract")}
        for name, brief in zip(BRIEFS, launch.get("briefs", ()), strict=False):
            initial[name], contracts[name] = brief["question"], brief.get("contract")
        for name, contract in contracts.items():
            for term, value in (contract or {}).items():
                initial[f"{name}_{term}"] = ", ".join(value) if term == "sections" else value
        return initial

    def _add_contract(self, name: str) -> None:
        """An empty term is the launch's, or else the default."""
        usual = Contract()
        fields = (
            (forms.IntegerField(label="Words at most", required=False), usual.max_words),
            (forms.CharField(label="Required sections", required=False), ", ".join(usual.sections)),
            (forms.IntegerField(label="Citations at least", required=False), usual.min_citations),
        )
        for term, (field, default) in zip(TERMS, fields, strict=True):
            field.widget.attrs["placeholder"] = default if name == "contract" else "As for all"
            self.fields[f"{name}_{term}"] = field

    def _terms(self, name: str) -> list[BoundField]:
        return [self[f"{name}_{term}"] for term in TERMS]

    def _contract(self, name: str) -> dict[str, Any]:
        terms = {term: self.cleaned_data[f"{name}_{term}"] for term in TERMS}
        terms["sections"] = [title for title in terms["sections"].split(",") if title.strip()] or None
        return {term: value for term, value in terms.items() if value is not None}
