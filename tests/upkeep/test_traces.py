import json
import logging

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from runs.engine.logs import JsonLines
from runs.models import Job
from runs.service.upkeep.chores import chores
from runs.service.upkeep.traces import export_traces
from tests.support.maps import FIVE_TICKETS, RULES_RECIPE, map_spec, rate_by_number
from tests.support.receiver import receiver


@pytest.fixture
def collector(api, provider, worker, settings):
    provider.script = rate_by_number
    api.run(map_spec(api, 3))
    with receiver() as server:
        settings.OTLP_ENDPOINT = server.url
        yield server


def test_a_job_is_sent_once_as_one_tree_without_its_text(collector, provider, monkeypatch):
    monkeypatch.setattr("runs.service.upkeep.chores.STOP_SECONDS", 60)
    with chores():
        pass
    assert export_traces() == 0
    [body] = collector.bodies
    spans = ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
    assert len({span.trace_id for span in spans}) == 1
    assert {span.parent_span_id for span in spans} - {span.span_id for span in spans} == {b""}
    calls = [{a.key: a.value for a in span.attributes} for span in spans if span.name == "chat claude-haiku-5-5"]
    assert len(calls) == 3
    assert sum(call["gen_ai.usage.output_tokens"].int_value for call in calls) == sum(
        usage["output_tokens"] for usage in provider.billed
    )
    assert not any(text in body for text in (b"Ticket", b"urgent", b'"sev"'))


def test_text_is_sent_when_asked_for(collector, settings):
    settings.OTLP_CONTENT = True
    export_traces()
    assert all(text in collector.bodies[0] for text in (b"Ticket 2", b"urgent", b"sev"))


def test_a_trace_that_was_not_taken_is_sent_again_later(collector):
    collector.status = 400
    assert export_traces() == 0
    collector.status = 200
    Job.objects.update(export_after=Job.objects.get().launched_at)
    assert export_traces() == 1


def test_log_lines_carry_parent_child_and_item_ids(api, worker, caplog):
    caplog.set_level(logging.INFO, "runs.endings")
    caplog.handler.setFormatter(JsonLines())
    run = api.run(map_spec(api, FIVE_TICKETS, RULES_RECIPE))
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert {(line["parent_run_id"], line["run_id"], line["item_id"]) for line in lines if line.get("item_id")} == {
        (run["id"], child["id"], child["item_id"]) for child in api.children(run)
    }
