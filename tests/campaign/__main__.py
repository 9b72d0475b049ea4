"""The long form: `uv run python -m tests.campaign [--seed N] [--rounds N]`."""

import argparse
import tempfile
from pathlib import Path

from runs.money import readable
from tests.campaign.rounds import PROCESS_FAULTS, campaign
from tests.messages_server import MessagesServer
from tests.support.postgres import Postgres

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=16)
options = parser.parse_args()
folder = Path(tempfile.mkdtemp(prefix="swarmweb-campaign-"))
print(f"The workers log to {folder / 'log'}")

with MessagesServer() as provider, Postgres() as postgres, campaign(options.seed, provider, postgres, folder) as trial:
    for number in range(1, options.rounds + 1):
        faults = trial.chance.sample(PROCESS_FAULTS, 2)
        trial.play_round(faults)
        print(f"Round {number} passed: {' and '.join(faults)}", flush=True)
    assert provider.rejected == []

print(f"{trial.injected.total()} faults: {dict(trial.injected)}")
print(f"Endings: {dict(sorted(trial.endings.items()))}")
print(f"Bill {readable(int(provider.bill))}, ledger {readable(trial.ledger)}")
