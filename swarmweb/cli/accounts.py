from typing import Annotated

import typer

UserName = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the first admin.")]


def token(user: UserName = None) -> None:
    """Print a new API token."""
    from swarmweb.accounts.models import ApiToken
    from swarmweb.accounts.people import find_user

    typer.echo(ApiToken.issue(find_user(user)))


def link(
    user: UserName = None, url: Annotated[str, typer.Option(help="Where Swarmweb is served.")] = "http://127.0.0.1:8000"
) -> None:
    """Print a one-time sign-in link."""
    typer.echo(sign_in_link(url, user))


def sign_in_link(url: str, user: str | None = None) -> str:
    from django.urls import reverse

    from swarmweb.accounts.models import SignInLink
    from swarmweb.accounts.people import find_user

    return url.rstrip("/") + reverse("sign_in_link", args=[SignInLink.issue(find_user(user))])
