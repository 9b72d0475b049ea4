"""Slows the guessing of passwords. Attempts are rows, so the limits hold across processes and restarts."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.utils import timezone

from swarmweb.accounts.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The limit on a name is wider than that on a name at one address, so that one stranger cannot lock its owner out.
LIMITS = {("username", "address"): 5, ("address",): 30, ("username",): 50}


class ThrottledSignIn(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        SignInAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
        who = {"username": self.cleaned_data.get("username", ""), "address": self.request.META.get("REMOTE_ADDR", "")}
        # Counted before the password is checked, so that guesses sent at once cannot all slip through.
        attempt = SignInAttempt.objects.create(**who)
        for columns, most in LIMITS.items():
            if SignInAttempt.objects.filter(**{column: who[column] for column in columns}).count() > most:
                attempt.delete()
                raise ValidationError(
                    "Too many wrong passwords. Wait 15 minutes, or ask an admin for a sign-in link.", code="throttled"
                )
        cleaned = super().clean()
        if self.get_user():
            SignInAttempt.objects.filter(**who).delete()
        return cleaned
