"""Who may use each route. The walk fails on a route that is not here.

A line is the least standing that may use the route, its methods and its path. An `owner` is the member whose run,
dataset, project, suite or token it is. `parameter=NAME` says which of the walk's objects fills a parameter.
Everything under /admin/ is for admins.
"""

RULES = """
stranger GET       /healthz
stranger GET,POST  /sign-in/
stranger GET       /sign-in/{secret}/
viewer   POST      /sign-out/
viewer   GET,POST  /account/
owner    POST      /account/tokens/{token_id}/revoke/
viewer   GET       /api/docs
viewer   GET       /api/openapi.json
viewer   GET       /api/tokens
owner    DELETE    /api/tokens/{token_id}

viewer   GET       /
viewer   GET       /workers/
admin    GET,POST  /settings/
viewer   GET       /runs/
member   GET,POST  /runs/new/
member   POST      /examples/triage/
viewer   GET       /runs/{run_id}/
owner    POST      /runs/{run_id}/cancel/
owner    POST      /runs/{run_id}/resume/
owner    GET,POST  /runs/{run_id}/delete/
member   POST      /api/quotes
viewer   GET       /api/runs
member   POST      /api/runs
viewer   GET       /api/runs/{run_id}
owner    DELETE    /api/runs/{run_id}
owner    POST      /api/runs/{run_id}/cancel
owner    POST      /api/runs/{run_id}/resume
viewer   GET       /api/runs/{run_id}/children
viewer   GET       /api/runs/{run_id}/spans
viewer   GET       /api/runs/{run_id}/spans/{span_id}
viewer   GET       /api/runs/{run_id}/events
viewer   GET       /api/runs/{run_id}/events/stream

viewer   GET       /costs/
viewer   GET       /costs/runs/
viewer   GET       /costs/export/
admin    POST      /costs/switch/
viewer   GET       /api/costs
viewer   GET       /api/costs/runs
viewer   GET       /api/costs/export
admin    GET,PATCH /api/caps
admin    GET       /api/caps/history

viewer   GET       /datasets/
owner    GET,POST  /datasets/{dataset_id}/delete/
viewer   GET       /imports/progress/
viewer   GET       /runs/{run_id}/results.{format_name}
owner    POST      /runs/{run_id}/corrections/
viewer   GET       /recipes/
member   GET,POST  /recipes/new/
member   GET,POST  /recipes/{name}/edit/ name=recipe
viewer   GET       /api/datasets
member   POST      /api/datasets
member   POST      /api/datasets/from-project
owner    DELETE    /api/datasets/{dataset_id}
viewer   GET       /api/datasets/{dataset_id}/items
viewer   GET       /api/recipes
owner    PUT       /api/recipes/{name} name=recipe
viewer   GET       /api/runs/{run_id}/results
viewer   GET       /api/runs/{run_id}/export
owner    POST      /api/runs/{run_id}/corrections

viewer   GET       /projects/
member   GET,POST  /projects/new/
viewer   GET       /projects/{project_id}/
owner    POST      /projects/{project_id}/{action}/
viewer   GET       /snapshots/{snapshot_id}/files/{name} name=path
viewer   GET       /api/projects
admin    POST      /api/projects
member   POST      /api/projects/upload
viewer   GET       /api/projects/{project}
owner    DELETE    /api/projects/{project}
member   POST      /api/projects/{project}/refresh
owner    POST      /api/projects/{project}/files
owner    POST      /api/projects/{project}/issues
viewer   GET       /api/snapshots/{snapshot_id}/files
viewer   GET       /api/snapshots/{snapshot_id}/files/{path}
viewer   GET       /api/snapshots/{snapshot_id}/skipped
viewer   GET       /api/snapshots/{snapshot_id}/search

viewer   GET       /runs/{run_id}/answer.md run_id=research
viewer   GET       /reports.zip
viewer   GET       /api/runs/{run_id}/answer.md run_id=research
viewer   GET       /api/reports.zip

owner    POST      /runs/{run_id}/messages/ run_id=channel
viewer   GET       /runs/{run_id}/messages/after/{after}/ run_id=channel
owner    POST      /runs/{run_id}/roster/{handle}/stop/ run_id=channel
viewer   GET       /api/runs/{run_id}/messages run_id=channel
owner    POST      /api/runs/{run_id}/messages run_id=channel
viewer   GET       /api/runs/{run_id}/roster run_id=channel
owner    POST      /api/runs/{run_id}/roster/{handle}/stop run_id=channel

viewer   GET       /patterns/
owner    POST      /patterns/lessons/{lesson_id}/
owner    POST      /runs/{run_id}/rating/ run_id=roles
viewer   GET       /api/agents
viewer   GET       /api/agents/{agent_id}
admin    PUT       /api/agents/{agent_id}
viewer   GET       /api/skills
admin    PUT       /api/skills/{name} name=skill
viewer   GET       /api/roles
viewer   GET       /api/patterns
viewer   GET       /api/patterns/roles
viewer   GET       /api/lessons
owner    PATCH     /api/lessons/{lesson_id}
owner    POST      /api/runs/{run_id}/rating run_id=roles

viewer   GET       /evals/
member   POST      /evals/example/
member   GET,POST  /evals/suites/new/
member   POST      /evals/suites/load/
member   POST      /evals/suites/from/{run_id}/
viewer   GET       /evals/suites/{suite_id}/
owner    GET,POST  /evals/suites/{suite_id}/edit/
owner    POST      /evals/suites/{suite_id}/delete/
member   GET,POST  /evals/suites/{suite_id}/evaluate/
owner    GET,POST  /evals/suites/{suite_id}/sequential/
owner    POST      /evals/suites/{suite_id}/labels/
member   POST      /evals/suites/{suite_id}/compare/
viewer   GET       /evals/goldens/{golden_id}/
owner    POST      /evals/goldens/{golden_id}/
owner    POST      /evals/goldens/{golden_id}/approve/
owner    POST      /evals/goldens/{golden_id}/revise/
owner    POST      /evals/goldens/{golden_id}/discard/
viewer   GET       /evals/{evaluation_id}/
owner    POST      /evals/{evaluation_id}/accept/
owner    POST      /evals/{evaluation_id}/dismiss/
viewer   GET       /evals/{evaluation_id}/files/{name} name=report
viewer   GET       /api/suites
member   POST      /api/suites
member   POST      /api/suite-files
member   POST      /api/runs/{run_id}/suite
viewer   GET       /api/suites/{suite_id}
owner    PUT,DELETE /api/suites/{suite_id}
viewer   GET       /api/suites/{suite_id}/goldens
owner    POST      /api/suites/{suite_id}/goldens
member   POST      /api/suites/{suite_id}/evaluations
viewer   GET       /api/goldens/{golden_id}
viewer   GET       /api/goldens/{golden_id}/labels
owner    POST      /api/goldens/{golden_id}/labels
owner    POST      /api/goldens/{golden_id}/approve
owner    POST      /api/goldens/{golden_id}/revise
viewer   GET       /api/evaluations
viewer   GET       /api/evaluations/{evaluation_id}
viewer   GET       /api/evaluations/{evaluation_id}/misses
viewer   GET       /api/evaluations/{evaluation_id}/files/{name} name=report
owner    POST      /api/evaluations/{evaluation_id}/accept
owner    POST      /api/evaluations/{evaluation_id}/dismiss
"""
