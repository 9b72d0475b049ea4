"""Roles, and the sources that only some people may see. The rules that read them are in access.py."""

from django.conf import settings
from django.db import models


class Role(models.TextChoices):
    VIEWER = "viewer", "Viewer: reads"
    MEMBER = "member", "Member: also launches, and steers or cancels their own runs"
    ADMIN = "admin", "Admin: also sets caps, projects and people, and sees everything"


class Viewer(models.Model):
    """Marks someone who only reads. An admin is a superuser, and everyone else is a member."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)


def source_key(source: models.Model) -> str:
    """Such as `dataset:k3f9`."""
    return f"{source._meta.model_name}:{source.pk}"


class Restriction(models.Model):
    """Keeps a project or dataset to admins and these people. It outlives its source, as the source's runs do."""

    source = models.CharField(max_length=240, unique=True)
    name = models.CharField(max_length=240)
    people = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="+",
        help_text="Only they and admins see it, or any run, evaluation, pattern or reused result that came of it.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
