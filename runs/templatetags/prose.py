"""Markdown from users and models."""

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()
# This preset escapes HTML and refuses script links. An image would let a model's text call out to any host.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(f'<div class="prose">{_MARKDOWN.render(str(text))}</div>')
