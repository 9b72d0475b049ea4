from django.db import models

from runs.models.fields import JSONText


class SavedAgent(models.Model):
    name = models.SlugField(unique=True, help_text="What launches and other agents call it.")
    body = JSONText("spec")

    class Meta:
        ordering = ["name"]
        verbose_name = "agent"

    def __str__(self) -> str:
        return self.name

    @property
    def description(self) -> str:
        return self.body.get("description", "")


class SavedSkill(models.Model):
    """A SKILL.md file. Its name and description are copied from its front matter."""

    name = models.SlugField(unique=True, max_length=64, editable=False)
    description = models.TextField(editable=False)
    text = models.TextField("SKILL.md")

    class Meta:
        ordering = ["name"]
        verbose_name = "skill"

    def __str__(self) -> str:
        return self.name
