"""Markdown from users and models."""

from collections.abc import Callable
from functools import cache

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(f'<div class="prose">{_renderer()(str(text))}</div>')


@cache
def _renderer() -> Callable[[str], str]:
    from markdown_it import MarkdownIt

    # This preset escapes HTML and refuses script links. An image would let a model's text call out to any host.
    return MarkdownIt("js-default").disable("image").render
