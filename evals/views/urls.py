from django.urls import path

from evals.views import evaluation, golden, overview, suite

urlpatterns = [
    path("", overview.overview, name="evals"),
    path("example/", overview.try_example, name="example_suite"),
    path("suites/new/", suite.suite_form, name="new_suite"),
    path("suites/load/", overview.load_files, name="load_suite"),
    path("suites/from/<slug:run_id>/", suite.from_run, name="suite_from_run"),
    path("suites/<slug:suite_id>/", suite.suite_page, name="suite"),
    path("suites/<slug:suite_id>/edit/", suite.suite_form, name="edit_suite"),
    path("suites/<slug:suite_id>/delete/", suite.delete, name="delete_suite"),
    path("suites/<slug:suite_id>/evaluate/", suite.evaluate_page, name="evaluate"),
    path("suites/<slug:suite_id>/sequential/", suite.sequential_page, name="sequential_pass"),
    path("suites/<slug:suite_id>/labels/", suite.import_labels, name="import_labels"),
    path("suites/<slug:suite_id>/compare/", suite.compare, name="compare"),
    path("goldens/<slug:golden_id>/", golden.golden_page, name="golden"),
    path("goldens/<slug:golden_id>/approve/", golden.approve, name="approve_golden"),
    path("goldens/<slug:golden_id>/revise/", golden.revise, name="revise_golden"),
    path("goldens/<slug:golden_id>/discard/", golden.discard, name="discard_golden"),
    path("<slug:evaluation_id>/", evaluation.evaluation_page, name="evaluation"),
    path("<slug:evaluation_id>/accept/", evaluation.accept, name="accept_evaluation"),
    path("<slug:evaluation_id>/dismiss/", evaluation.dismiss, name="dismiss_evaluation"),
    path("<slug:evaluation_id>/files/<str:name>", evaluation.download, name="evaluation_file"),
]
