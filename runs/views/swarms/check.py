from runs.service.doctor import findings_of
from runs.views.swarms import SwarmPages, add_pages

add_pages("check", SwarmPages(result=lambda request, run: {"probes": findings_of(run)}))
