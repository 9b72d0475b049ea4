"""Sends each finished job to an OTLP collector, once, as one trace."""

import logging
from datetime import timedelta
from itertools import islice

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from runs.models import Job

log = logging.getLogger(__name__)
SPANS_AT_ONCE = 500
# A job that ended before this is not sent, so that setting an endpoint does not replay the whole history.
NEWER_THAN = timedelta(days=1)
CLAIM_FOR = timedelta(minutes=10)


def export_traces() -> int:
    if not settings.OTLP_ENDPOINT:
        return 0
    now = timezone.now()
    ended = Job.objects.filter(run__parent_run=None, run__finished_at__gt=now - NEWER_THAN, run__held=0)
    due = ended.filter(Q(exported_at=None) | Q(exported_at__lt=F("run__finished_at")), export_after__lte=now)
    sent = 0
    for job_id, export_after in due.values_list("id", "export_after"):
        claimed = Job.objects.filter(id=job_id, export_after=export_after).update(export_after=now + CLAIM_FOR)
        if not claimed:
            continue
        if not send_trace(job_id):
            log.warning("The trace collector did not take job %s; it will be sent again", job_id)
            break
        sent += Job.objects.filter(id=job_id).update(exported_at=now, export_after=now)
    return sent


def send_trace(job_id: str) -> bool:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace.export import SpanExportResult

    from runs.service.upkeep.genai_spans import trace_of

    exporter = OTLPSpanExporter(settings.OTLP_ENDPOINT.rstrip("/").removesuffix("/v1/traces") + "/v1/traces")
    spans = trace_of(job_id, settings.OTLP_CONTENT)
    try:
        while chunk := list(islice(spans, SPANS_AT_ONCE)):
            if exporter.export(chunk) is not SpanExportResult.SUCCESS:
                return False
    finally:
        exporter.shutdown()
    return True
