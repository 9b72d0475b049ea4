from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from runs.refusal import BadInput


def first_admin() -> User:
    """Made on first use, with no password: the way in is a sign-in link."""
    if admin := User.objects.filter(is_superuser=True, is_active=True).order_by("id").first():
        return admin
    admin, created = User.objects.get_or_create(
        username="admin", defaults={"is_superuser": True, "is_staff": True, "password": make_password(None)}
    )
    if not (created or (admin.is_superuser and admin.is_active)):
        raise BadInput("No admin is active. Make one with `swarmweb manage createsuperuser`.")
    return admin


def find_user(name: str | None) -> User:
    if name is None:
        return first_admin()
    first_admin()
    if user := User.objects.filter(username=name, is_active=True).first():
        return user
    raise BadInput(f"There is no active user “{name}”.")
