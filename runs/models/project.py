import re

from django.conf import settings
from django.db import models

from runs.models.fields import JSONText, new_id


class Project(models.Model):
    """Where files come from: a folder, a git URL, or with neither, an upload."""

    id = models.CharField(primary_key=True, max_length=20, default=new_id)
    name = models.CharField(max_length=100, unique=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="projects")
    path = models.TextField("folder", blank=True)
    git_url = models.TextField("git URL", blank=True)
    issues = JSONText(default=dict, editable=False, help_text="The attached export: a digest for each issue.")
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, editable=False, related_name="+")
    checked_at = models.DateTimeField(null=True, editable=False)
    problem = models.TextField(blank=True, editable=False, help_text="Why the source could not be read last time.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return "folder" if self.path else "git" if self.git_url else "upload"

    @property
    def source(self) -> str:
        return self.path or without_credentials(self.git_url)


class Snapshot(models.Model):
    """A project at one moment. It never changes, and its id is a hash of all that it holds."""

    id = models.CharField(primary_key=True, max_length=20)
    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    manifest = models.CharField(max_length=64, help_text="The blob that lists its files.")
    commit = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField()
    file_count = models.IntegerField()
    skipped_count = models.IntegerField()
    commit_count = models.IntegerField()
    issue_count = models.IntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.id


class Blob(models.Model):
    """Compressed bytes under their hash, in the database so that every host can read them."""

    digest = models.CharField(primary_key=True, max_length=64)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    data = models.BinaryField()


class StoredIndex(models.Model):
    """The search index of one set of documents. It can be rebuilt, so only a project's latest few are kept."""

    key = models.CharField(primary_key=True, max_length=64)
    project = models.ForeignKey(Project, models.CASCADE, related_name="indexes")
    parts = JSONText(help_text="Digests of blobs.")
    created_at = models.DateTimeField(auto_now_add=True)


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
