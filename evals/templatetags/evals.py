from django import template

from evals.service.figures import percent

register = template.Library()
register.filter(percent)
