from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from runs.models import Role
from runs.models.access import role_of, set_role
from swarmweb.accounts.models import ApiToken, Person, SignInLink

admin.site.unregister([User, Group])


class PersonForm(forms.ModelForm):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.VIEWER, widget=forms.RadioSelect)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["is_active"].help_text = "Switch this off to lock someone out. Their runs and costs stay."
        if self.instance.pk:
            self.initial["role"] = role_of(self.instance)

    def clean(self) -> None:
        stays_admin = self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("is_active")
        others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=self.instance.pk)
        if not (stays_admin or others.exists()):
            raise forms.ValidationError("This is the last active admin. Make someone else an admin first.")
        super().clean()


@admin.register(Person)
class PeopleAdmin(admin.ModelAdmin):
    form = PersonForm
    fields = ["username", "role", "is_active"]
    list_display = ["username", "role", "is_active", "last_login"]
    list_select_related = ["viewer"]
    search_fields = ["username"]
    ordering = ["username"]
    actions = ["make_links", "clear_passwords"]

    def role(self, person: Person) -> str:
        return role_of(person).capitalize()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        set_role(obj, form.cleaned_data["role"])
        if not change:
            self.make_links(request, Person.objects.filter(pk=obj.pk))

    @admin.action(description="Make a sign-in link")
    def make_links(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        for person in people:
            link = request.build_absolute_uri(reverse("sign_in_link", args=[SignInLink.issue(person)]))
            self.message_user(request, f"Send {person} this link. It works once, within a day: {link}")

    @admin.action(description="Clear the password and make a sign-in link")
    def clear_passwords(self, request: HttpRequest, people: QuerySet[Any]) -> None:
        for person in people:
            person.set_unusable_password()
            person.save()
        self.make_links(request, people)


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):
    """Deleting a token revokes it."""

    list_display = ["__str__", "name", "created_at", "last_used_at"]
    fields = ["name", "user", "created_at", "last_used_at"]
    readonly_fields = ["user", "created_at", "last_used_at"]
    list_select_related = ["user"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
