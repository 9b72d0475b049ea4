"""Requests generated from the API's own schema, valid and not. FUZZ_EXAMPLES sets how many for each operation."""

import json
import os

import pytest
import requests
import schemathesis
from django.db import transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from swarmweb.accounts.models import ApiToken
from swarmweb.api import api

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "3"))


@pytest.mark.timeout(300 * EXAMPLES)
def test_no_request_gets_a_500(world, admin, client):
    schema = schemathesis.openapi.from_dict(json.loads(json.dumps(api.get_openapi_schema(), default=str)))
    client.raise_request_exception = False
    headers = {"Authorization": f"Bearer {ApiToken.issue(admin)}"}
    errors, sent = {}, []
    for operation in (result.ok() for result in schema.get_all_operations()):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @given(case=cases, real=st.booleans())
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        def send(case, real):
            if real:  # Random ids would nearly all end at a 404.
                case.path_parameters = {
                    name: world.ids.get(name, value) for name, value in case.path_parameters.items()
                }
            if case.path == "/api/projects" and isinstance(case.body, dict):
                # A generated address or folder would be opened. Both are tested with the projects.
                case.body = {name: value for name, value in case.body.items() if name not in ("git_url", "path")}
            try:
                request = requests.Request(**case.as_transport_kwargs(base_url="http://localhost")).prepare()
            except (requests.RequestException, ValueError, TypeError):
                return  # It cannot be put on the wire.
            with transaction.atomic():
                response = client.generic(
                    request.method,
                    request.path_url,
                    request.body or b"",
                    request.headers.pop("Content-Type", "application/json"),
                    headers={**request.headers, **headers},
                )
                transaction.set_rollback(True)
            sent.append(response.status_code)
            if response.status_code >= 500:
                errors[case.operation.label] = (request.path_url, request.body, response.exc_info[1])

        send()
        print(operation.label, sent[-EXAMPLES:])
    print(f"{len(sent)} requests, {sum(status < 300 for status in sent)} accepted")
    assert errors == {}
    assert {200, 404, 422} <= set(sent)
