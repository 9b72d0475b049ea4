"""A person's own page: their role, their tokens and their password."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.views.common import SignedIn
from swarmweb.accounts import tokens
from swarmweb.accounts.middleware import own_account
from swarmweb.accounts.models import ApiToken


class TokenForm(forms.Form):
    name = forms.CharField(label="What a new token is for", max_length=100, required=False)


@own_account
@never_cache
def account(request: SignedIn) -> HttpResponse:
    user = request.user
    # Someone who came by a sign-in link may have no password to give.
    password_form = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    password: Any = password_form(user, request.POST if "set_password" in request.POST else None)
    password.fields["new_password1"].help_text = "At least 8 characters, and not a common one."
    password.fields["new_password2"].help_text = ""
    for field in password.fields.values():
        field.widget.attrs.pop("autofocus", None)
    if password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    token = TokenForm(request.POST if "new_token" in request.POST else None)
    context = {
        "secret": ApiToken.issue(user, token.cleaned_data["name"]) if token.is_valid() else None,
        "tokens": tokens.tokens_of(user),
        "token_form": token,
        "password_form": password,
    }
    return render(request, "accounts/account.html", context)


@own_account
@require_POST
def revoke_token(request: SignedIn, token_id: int) -> HttpResponse:
    if not tokens.revoke(request.user, token_id):
        raise Http404
    messages.success(request, "The token is revoked.")
    return redirect("account")
