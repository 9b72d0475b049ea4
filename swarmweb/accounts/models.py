import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

LINK_LIFETIME = timedelta(hours=24)
# So that reading through the API is not a write each time.
USE_NOTED_EVERY = timedelta(hours=1)


def _digest(secret: str) -> str:
    """The secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Person(User):
    """A user, under the app's own name for one."""

    class Meta:
        proxy = True
        verbose_name_plural = "people"


class Secret(models.Model):
    """Something that proves who its bearer is. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class ApiToken(Secret):
    name = models.CharField(max_length=100, blank=True)
    ends_with = models.CharField(max_length=4, editable=False)
    last_used_at = models.DateTimeField("last used", null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"sw_…{self.ends_with} of {self.user}"

    @classmethod
    def issue(cls, user: User, name: str = "") -> str:
        secret = "sw_" + secrets.token_urlsafe(32)
        cls.objects.create(user=user, digest=_digest(secret), name=name[:100], ends_with=secret[-4:])
        return secret

    @classmethod
    def user_for(cls, secret: str) -> User | None:
        token = cls.objects.filter(digest=_digest(secret), user__is_active=True).select_related("user__viewer").first()
        if token is None:
            return None
        if token.last_used_at is None or token.last_used_at < timezone.now() - USE_NOTED_EVERY:
            cls.objects.filter(id=token.id).update(last_used_at=timezone.now())
        return token.user


class SignInLink(Secret):
    @classmethod
    def issue(cls, user: User) -> str:
        secret = secrets.token_urlsafe(32)
        cls.objects.create(user=user, digest=_digest(secret))
        return secret

    @classmethod
    def redeem(cls, secret: str) -> User | None:
        links = cls.objects.filter(digest=_digest(secret), created_at__gt=timezone.now() - LINK_LIFETIME)
        link = links.filter(user__is_active=True).select_related("user").first()
        # Of two requests with the same link, only one deletes the row.
        return link.user if link and links.delete()[0] else None


class SignInAttempt(models.Model):
    """A recent password that was wrong, or is being checked."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True)
