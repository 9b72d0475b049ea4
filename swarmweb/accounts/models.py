import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

LINK_LIFETIME = timedelta(hours=24)


def _digest(secret: str) -> str:
    """The secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Secret(models.Model):
    """Something that proves who its bearer is. Only its hash is stored."""

    PREFIX = ""

    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, user: User) -> str:
        secret = cls.PREFIX + secrets.token_urlsafe(32)
        cls(user=user, digest=_digest(secret)).save()
        return secret


class ApiToken(Secret):
    PREFIX = "sw_"

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"Token {self.pk} of {self.user}"

    @classmethod
    def user_for(cls, secret: str) -> User | None:
        return User.objects.filter(apitoken__digest=_digest(secret), is_active=True).first()


class SignInLink(Secret):
    @classmethod
    def redeem(cls, secret: str) -> User | None:
        links = cls.objects.filter(digest=_digest(secret), created_at__gt=timezone.now() - LINK_LIFETIME)
        link = links.filter(user__is_active=True).select_related("user").first()
        # Of two requests with the same link, only one deletes the row.
        return link.user if link and links.delete()[0] else None
