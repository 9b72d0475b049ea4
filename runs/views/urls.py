from django.urls import path

from runs.views import costs, deletion, home, launch, projects, run, run_list, settings, workers
from runs.views.swarms import swarm_pages

urlpatterns = [
    path("", home.home, name="home"),
    path("runs/", run_list.run_list, name="runs"),
    path("runs/new/", launch.launch_page, name="launch"),
    path("runs/<slug:run_id>/", run.run_page, name="run"),
    path("runs/<slug:run_id>/cancel/", run.cancel, name="cancel"),
    path("runs/<slug:run_id>/resume/", run.resume, name="resume"),
    path("runs/<slug:run_id>/delete/", deletion.delete_run, name="delete_run"),
    path("datasets/", deletion.datasets, name="datasets"),
    path("datasets/<slug:dataset_id>/delete/", deletion.delete_dataset, name="delete_dataset"),
    path("costs/", costs.costs_page, name="costs"),
    path("costs/runs/", costs.runs_behind, name="cost_runs"),
    path("costs/export/", costs.export, name="cost_export"),
    path("costs/switch/", costs.switch, name="spending_switch"),
    path("workers/", workers.workers_page, name="workers"),
    path("settings/", settings.settings_page, name="settings"),
    *projects.urls,
    *(url for pages in swarm_pages().values() for url in pages.urls),
]
