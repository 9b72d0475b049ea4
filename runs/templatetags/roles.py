"""`{% if user|may_launch %}` hides what a viewer could not use."""

from django import template

from runs.models import access

register = template.Library()
register.filter(access.may_launch)
register.filter(access.role_of)
