from django.conf import settings
from django.db import models

from runs.models.fields import JSONText


class SavedRecipe(models.Model):
    name = models.SlugField(unique=True, help_text="What launches and the command line call it.")
    body = JSONText("recipe")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["name"]
        verbose_name = "recipe"

    def __str__(self) -> str:
        return self.name

    @property
    def description(self) -> str:
        return self.body.get("description", "")
