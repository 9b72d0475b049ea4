"""Listing and revoking API tokens. People manage their own, and admins everyone's."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from runs.models.access import is_admin
from swarmweb.accounts.models import ApiToken


def tokens_of(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user").order_by("-id")
    return tokens if is_admin(user) else tokens.filter(user=user)


def revoke(user: User, token_id: int) -> bool:
    return bool(tokens_of(user).filter(id=token_id).delete()[0])
