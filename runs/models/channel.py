from django.db import models
from django.utils import timezone

from runs.models.fields import JSONText
from runs.models.run import Run

UNVERIFIED_NAMED = 10


class Channel(models.Model):
    """The changing state of a channel swarm. Only an engine transaction writes it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="channel")
    board = JSONText()


class ChannelMessage(models.Model):
    """Written once and never changed. `number` counts from 1 in each channel, and is the id that everyone sees."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="messages")
    number = models.IntegerField()
    author = models.CharField(max_length=150)
    author_kind = models.CharField(max_length=10, help_text="person, agent or system")
    text = models.TextField()
    reply_to = models.IntegerField(null=True)
    thread = models.IntegerField(help_text="The number of its thread's first message.")
    woke = JSONText(help_text="The handles that it was delivered to.")
    turn = models.IntegerField(null=True, help_text="The turn in which an agent wrote it.")
    citations = JSONText(default=list, help_text="For an agent's message, the verdict on each citation in it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_message_per_number")]

    @property
    def unverified(self) -> list[str]:
        """The places of its first few citations that did not pass."""
        return [verdict["place"] for verdict in self.citations if verdict["problem"]][:UNVERIFIED_NAMED]
