from typing import Annotated

import typer

UserName = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the first admin.")]
SiteUrl = Annotated[str, typer.Option(help="Where Swarmweb is served, unless SWARMWEB_PUBLIC_URL says.")]
LOCAL_URL = "http://127.0.0.1:8000"


def token(user: UserName = None, name: Annotated[str, typer.Option(help="What it is for.")] = "") -> None:
    """Print a new API token."""
    from swarmweb.accounts.models import ApiToken
    from swarmweb.accounts.people import find_user

    typer.echo(ApiToken.issue(find_user(user), name))


def tokens(revoke: Annotated[int | None, typer.Option(metavar="ID", help="Revoke this one first.")] = None) -> None:
    """List everyone's API tokens, or revoke one."""
    from runs.refusal import BadInput
    from swarmweb.accounts import tokens
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import say

    if revoke is not None and not tokens.revoke(first_admin(), revoke):
        raise BadInput(f"There is no token {revoke}.")
    for row in tokens.tokens_of(first_admin()):
        used = f"last used {row.last_used_at:%Y-%m-%d}" if row.last_used_at else "never used"
        say(f"{row.id}\t{row}\t{used}\t{row.name}")


def link(user: UserName = None, url: SiteUrl = LOCAL_URL) -> None:
    """Print a one-time sign-in link."""
    typer.echo(sign_in_link(url, user))


def site(url: str) -> str:
    from django.conf import settings

    return settings.PUBLIC_URL or url.rstrip("/")


def sign_in_link(url: str, user: str | None = None) -> str:
    from django.urls import reverse

    from swarmweb.accounts.models import SignInLink
    from swarmweb.accounts.people import find_user

    return site(url) + reverse("sign_in_link", args=[SignInLink.issue(find_user(user))])
