from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.security import HttpBearer

from runs.api.common import ApiRequest, paged
from swarmweb.accounts import tokens
from swarmweb.accounts.middleware import require_member_to_write
from swarmweb.accounts.models import ApiToken


class OwnAccountAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return ApiToken.user_for(token)


class TokenAuth(OwnAccountAuth):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := super().authenticate(request, token):
            require_member_to_write(request, user)
        return user


class TokenOut(Schema):
    id: int
    user: str = Field(alias="user.username")
    name: str
    ends_with: str
    created_at: datetime
    last_used_at: datetime | None


HOW_TO_AUTHORIZE = "Send “Authorization: Bearer TOKEN”; `swarmweb token` makes one."
router = Router(tags=["Tokens"], auth=OwnAccountAuth())


@router.get("/tokens", response=list[TokenOut])
@paged
def list_tokens(request: ApiRequest) -> QuerySet[ApiToken]:
    """Your own; for an admin, everyone's."""
    return tokens.tokens_of(request.auth)


@router.delete("/tokens/{int:token_id}", response={204: None})
def revoke_token(request: ApiRequest, token_id: int) -> Status[None]:
    if not tokens.revoke(request.auth, token_id):
        raise Http404
    return Status(204, None)
