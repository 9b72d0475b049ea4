from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class Stage(models.TextChoices):
    RESEARCH = "research", "Research: works from the task alone"
    REVIEW = "review", "Review: sees the researchers' findings"
    SYNTHESIS = "synthesis", "Synthesis: writes the report"


def _between(least: int, most: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class SwarmRole(models.Model):
    """One side from which the role swarm studies a task."""

    name = models.SlugField(unique=True, max_length=40, help_text="What launches call it, such as depth_analyst.")
    brief = models.TextField(max_length=8000, help_text="What this role does, addressed to the model.")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.RESEARCH)
    share = models.IntegerField(
        default=15, validators=_between(1, 100), help_text="Of the cap. A line-up's shares are rescaled to 100%."
    )
    rank = models.IntegerField(default=10, help_text="A swarm of N roles takes the N of lowest rank.")
    model = models.CharField(max_length=200, default="cheap", help_text="An alias or a model id.")
    max_turns = models.IntegerField(default=8, validators=_between(1, 50), help_text="When it reads a project.")
    prefers_web = models.BooleanField(
        default=False, help_text="When a launch has both a project and the web, this researcher gets the web."
    )
    tailored = models.BooleanField(default=False, help_text="A first call briefs it for the task's own field.")

    class Meta:
        ordering = ["rank", "name"]
        verbose_name = "role"

    def __str__(self) -> str:
        return role_title(self.name)


def role_title(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").capitalize()
