from tests.campaign.players import PROVIDER_FAULTS
from tests.campaign.rounds import PROCESS_FAULTS, campaign


def test_the_invariants_hold_through_every_kind_of_fault(provider, postgres, tmp_path):
    with campaign(7, provider, postgres, tmp_path) as trial:
        trial.play_round(PROCESS_FAULTS)
    assert trial.injected.keys() == {*PROCESS_FAULTS, *PROVIDER_FAULTS}
    assert trial.endings.total() == 5
