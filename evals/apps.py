from django.apps import AppConfig


class EvalsConfig(AppConfig):
    name = "evals"
    verbose_name = "Evaluations"

    def ready(self) -> None:
        from evals.strategy import register_swarms
        from runs import hooks

        register_swarms()
        hooks.QUOTE_ADVICE.append("evals.service.advice.latest_verdict")
        hooks.RUN_PANELS.append("evals.views.panels.run_panel")
        hooks.KEPT_RUNS.append("evals.service.retention.kept_runs")
        hooks.KEEP_AS_TEST.append("evals.service.corrections.keep_as_test")
        hooks.FORGET_TEST.append("evals.service.corrections.forget_test")
