"""Is this installation ready? What `swarmweb doctor` prints and the settings page shows."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.template.defaultfilters import filesizeformat, pluralize

from runs.llm.provider import HOW_TO_SET, configured_provider
from runs.models import Caps, ModelAlias, Run, Status, WorkerProcess
from runs.models.pricing import resolve_model
from runs.money import nanos, readable
from runs.refusal import Refusal
from runs.service import launching
from runs.sources import embeddings
from runs.strategies.check.features import FEATURES
from runs.strategies.check.quote import CheckSpec
from runs.tasks import shared_queue

LOW_DISK = 500 * 2**20
CONNECTION = CheckSpec(features=["reply"])

# A "note" is something missing that a user may well do without.
State = Literal["pass", "note", "failed", "running", "skipped"]


@dataclass(frozen=True)
class Finding:
    name: str
    state: State
    detail: str
    run: Run | None = None


def examine_setup() -> list[Finding]:
    """Sends nothing to the provider."""
    return [_provider(), *_models(), _caps(), _workers(), _data_folder(), _database(), _queue(), _embeddings(), _git()]


def start_check(user: User, spec: CheckSpec, idempotency_key: str = "") -> Run:
    """An earlier check that paused would otherwise go on trying by itself."""
    for paused in Run.objects.filter(parent_run=None, kind="check", status=Status.PAUSED).exclude(key=idempotency_key):
        launching.cancel(user, paused)
    return launching.launch(user, spec, idempotency_key)


def findings_of(check: Run) -> list[Finding]:
    """One for each probe, in the order of trial. What stopped the whole check belongs to the probe that met it."""
    findings = []
    stopped_by = check.reason if check.status in (Status.PAUSED, Status.FAILED) else ""
    for probe in sorted(Run.objects.filter(parent_run=check), key=lambda run: int(run.id.rpartition("-")[2])):
        state: State
        if probe.status == Status.DONE:
            state, detail = "pass", probe.output
        elif probe.status == Status.EXHAUSTED:
            state, detail = "failed", probe.reason
        elif probe.status == Status.FAILED:
            state, detail = "failed", f"{probe.reason} {FEATURES[probe.spec['feature']].without}"
        elif check.is_active:
            state, detail = "running", "Waiting for the provider."
        elif stopped_by:
            state, detail, stopped_by = "failed", stopped_by.replace("Resume when", "Check again when"), ""
        else:
            state, detail = "skipped", "Not tried."
        findings.append(Finding(probe.label, state, detail, probe))
    return findings


def _provider() -> Finding:
    if (provider := configured_provider()) is None:
        return Finding("Provider", "note", f"None, so only the free workers run. {HOW_TO_SET}")
    if not provider.base_url.startswith(("http://", "https://")):
        return Finding("Provider", "failed", "ANTHROPIC_BASE_URL must begin with http:// or https://.")
    if provider.address.rstrip("/").endswith(("/v1", "/v1/messages")):
        return Finding("Provider", "failed", "Leave /v1 off ANTHROPIC_BASE_URL: the client adds /v1/messages itself.")
    key = "a key" if provider.key else "no key"
    return Finding("Provider", "pass", f"Set to {provider.address}, with {key}. Only a call shows whether it answers.")


def _models() -> Iterator[Finding]:
    for alias in ModelAlias.objects.all():
        name = f"Model “{alias.name}”"
        try:
            rates = resolve_model(alias.name).rates(0)
        except Refusal as refusal:
            yield Finding(name, "failed", refusal.detail)
        else:
            price = f"{readable(rates.input)} in and {readable(rates.output)} out for a million tokens"
            yield Finding(name, "pass", f"{alias.model_id}, at {price}.")


def _caps() -> Finding:
    caps = Caps.current()
    if caps.paused:
        return Finding("Caps", "note", "All spending is paused. An admin can switch that off on the Costs page.")
    job, day, month = (readable(nanos(cap)) for cap in (caps.job_usd, caps.day_usd, caps.user_month_usd))
    return Finding("Caps", "pass", f"{job} a job, {day} a day, and {month} a month for each person.")


def _workers() -> Finding:
    if count := WorkerProcess.alive().filter(shared=True).count():
        return Finding("Workers", "pass", f"{count} worker{pluralize(count)} running.")
    return Finding("Workers", "note", "None is running. Commands need none, and `swarmweb serve` starts one.")


def _data_folder() -> Finding:
    free = shutil.disk_usage(settings.HOME).free
    return Finding(
        "Data folder", "failed" if free < LOW_DISK else "pass", f"{settings.HOME}, {filesizeformat(free)} free."
    )


def _database() -> Finding:
    version = ".".join(map(str, connection.get_database_version()))
    return Finding("Database", "pass", f"{connection.display_name} {version}.")


def _queue() -> Finding:
    kind = settings.QUEUE_URL.partition(":")[0]
    if (depth := shared_queue().depth()) is None:
        return Finding("Queue", "failed", f"The {kind} queue cannot be reached. Check SWARMWEB_QUEUE_URL.")
    return Finding("Queue", "pass", f"On {kind}, with {depth:,} task{pluralize(depth)} waiting.")


def _embeddings() -> Finding:
    if embeddings.is_downloaded():
        return Finding("Embedding model", "pass", f"{embeddings.MODEL} is on this machine.")
    return Finding("Embedding model", "note", "23 MB will be fetched from huggingface.co when a job first needs it.")


def _git() -> Finding:
    if shutil.which("git"):
        return Finding("git", "pass", "Installed.")
    return Finding("git", "note", "Not installed. Projects from git URLs, and their history, need it.")
