"""The pattern bank's page, and the forms that change it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.models.access import may_change, visible_projects
from runs.models.pattern import MAX_LESSON_LENGTH
from runs.refusal import Refusal, parse
from runs.service import patterns
from runs.views.common import SignedIn, find_run, refusals_as_messages

LESSONS_PER_PAGE = 20
FAILURES_SHOWN = 15


def bank_page(request: SignedIn) -> HttpResponse:
    project = request.GET.get("project", "")
    try:
        found, lessons = patterns.find_patterns(request.user, project), patterns.find_lessons(request.user, project)
    except Refusal:
        raise Http404 from None
    page = Paginator(lessons, LESSONS_PER_PAGE).get_page(request.GET.get("page"))
    projects = dict(visible_projects(request.user).values_list("id", "name"))
    failures = list(found.exclude(outcome="done")[:FAILURES_SHOWN])
    context = {
        "yields": patterns.role_yields(found),
        "failures": failures,
        "page": page,
        "lessons": [(one, projects.get(one.project_id), may_change(request.user, one.owner_id)) for one in page],
        "projects": projects.values(),
        "max_length": MAX_LESSON_LENGTH,
    }
    return render(request, "patterns/bank.html", context)


@require_POST
def change_lesson(request: SignedIn, lesson_id: int) -> HttpResponse:
    lesson = get_object_or_404(patterns.find_lessons(request.user), id=lesson_id)
    try:
        change = parse(patterns.LessonChange, {name: request.POST.get(name) for name in ("text", "enabled")})
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    else:
        patterns.change_lesson(request.user, lesson, change)
    return redirect(f"{reverse('patterns', query=request.GET)}#lesson-{lesson.id}")


@require_POST
@refusals_as_messages
def rate(request: SignedIn, run_id: str) -> HttpResponse:
    run = find_run(request, run_id)
    patterns.rate(request.user, run, parse(patterns.Rating, {"rating": request.POST.get("rating")}))
    return redirect(f"{run.get_absolute_url()}#rating")
