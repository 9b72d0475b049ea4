from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Body, File, Router, Status, UploadedFile

from evals.access import visible_suites
from evals.models import Suite
from evals.service import suites
from evals.service.shapes import SuiteOut
from evals.service.suite_files import load_uploaded_suite
from evals.specs import SuiteSpec
from runs.api.common import ApiRequest, Problem, find_run, paged

router = Router(tags=["Evaluations"])
NO_FILES: Any = File([])


def get_visible_suite(request: ApiRequest, suite_id: str) -> Suite:
    return get_object_or_404(visible_suites(request.auth), id=suite_id)


@router.get("/suites", response=list[SuiteOut])
@paged
def list_suites(request: ApiRequest) -> QuerySet[Suite]:
    return visible_suites(request.auth)


@router.post("/suites", response={200: SuiteOut, 422: Problem})
def make_suite(request: ApiRequest, body: Body[SuiteSpec]) -> Suite:
    return suites.save_suite(request.auth, body)


@router.post("/suite-files", response={200: SuiteOut, 422: Problem})
def load_suite(request: ApiRequest, suite: File[UploadedFile], files: list[UploadedFile] = NO_FILES) -> Suite:
    """A suite file, with the files that it names. The suite is then ready to evaluate."""
    return load_uploaded_suite(request.auth, suite, files)


@router.post("/runs/{run_id}/suite", response={200: SuiteOut, 422: Problem})
def make_suite_from_run(request: ApiRequest, run_id: str) -> Suite:
    return suites.suite_from_run(request.auth, find_run(request, run_id))


@router.get("/suites/{suite_id}", response=SuiteOut)
def get_suite(request: ApiRequest, suite_id: str) -> Suite:
    return get_visible_suite(request, suite_id)


@router.put("/suites/{suite_id}", response={200: SuiteOut, 422: Problem})
def change_suite(request: ApiRequest, suite_id: str, body: Body[SuiteSpec]) -> Suite:
    return suites.save_suite(request.auth, body, get_visible_suite(request, suite_id))


@router.delete("/suites/{suite_id}", response={204: None, 422: Problem})
def delete_suite(request: ApiRequest, suite_id: str) -> Status[None]:
    suites.delete_suite(request.auth, get_visible_suite(request, suite_id))
    return Status(204, None)
