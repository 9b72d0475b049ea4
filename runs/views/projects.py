"""The list of projects, adding one, and a project's page."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from runs.forms.projects import RegisterForm, UploadForm
from runs.models import Project
from runs.models.access import is_admin, may_change, may_launch, require_member, visible_projects
from runs.refusal import Refusal
from runs.service import projects
from runs.views.common import SignedIn
from runs.views.snapshots import file_page, listing

PER_PAGE = 50


def project_list(request: SignedIn) -> HttpResponse:
    found = visible_projects(request.user).select_related("snapshot")
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "projects/list.html", {"page": page, "may_add": may_launch(request.user)})


def add_project(request: SignedIn) -> HttpResponse:
    require_member(request.user)
    way = request.POST.get("way")
    upload = (
        UploadForm(request.POST, request.FILES, prefix="upload") if way == "upload" else UploadForm(prefix="upload")
    )
    register = RegisterForm(request.POST if way == "register" else None, prefix="register")
    try:
        if upload.is_valid():
            name, files = upload.cleaned_data["name"], upload.cleaned_data["uploads"]
            return redirect("project", projects.upload_project(request.user, name, files).id)
        if register.is_valid():
            return redirect("project", projects.register_project(request.user, **register.cleaned_data).id)
    except Refusal as refusal:
        (upload if way == "upload" else register).add_error(None, refusal.detail)
    context = {"upload": upload, "register": register if is_admin(request.user) else None}
    return render(request, "projects/add.html", context, status=422 if way else 200)


def project_page(request: SignedIn, project_id: str) -> HttpResponse:
    project = _find(request, project_id)
    chosen = request.GET.get("snapshot", "")
    snapshot = get_object_or_404(project.snapshots, id=chosen) if chosen.isalnum() else project.snapshot
    context = {
        "project": project,
        "snapshot": snapshot,
        "may_launch": may_launch(request.user),
        "may_change": may_change(request.user, project.owner_id),
    }
    return render(request, "projects/project.html", context | (listing(request, snapshot) if snapshot else {}))


@require_POST
def change_project(request: SignedIn, project_id: str, action: str) -> HttpResponse:
    project, files = _find(request, project_id), request.FILES.getlist("files")
    try:
        match action:
            case "refresh":
                changed = projects.refresh_project(request.user, project)
            case "files":
                changed = projects.replace_files(request.user, project, files)
            case "issues":
                changed = projects.attach_issues(request.user, project, files)
            case "delete":
                projects.delete_project(request.user, project)
                messages.success(request, f"{project.name} was deleted.")
                return redirect("projects")
            case _:
                raise Http404
        is_same = changed.snapshot_id == project.snapshot_id
        messages.success(request, "Nothing has changed." if is_same else "A new snapshot was taken.")
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    return redirect("project", project_id)


def _find(request: SignedIn, project_id: str) -> Project:
    return get_object_or_404(visible_projects(request.user).select_related("snapshot", "owner"), id=project_id)


urls = [
    path("projects/", project_list, name="projects"),
    path("projects/new/", add_project, name="add_project"),
    path("projects/<slug:project_id>/", project_page, name="project"),
    path("projects/<slug:project_id>/<slug:action>/", change_project, name="change_project"),
    path("snapshots/<slug:snapshot_id>/files/<path:name>", file_page, name="project_file"),
]
