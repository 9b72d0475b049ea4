import shutil

import pytest

from evals.service.suite_files import EXAMPLE, load_suite
from evals.store.goldens import frozen_ranking
from evals.subjects import maps
from runs.refusal import BadInput


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "suite")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("suite.toml", "top =", "tops =", "tops: Extra inputs"),
        ("suite.toml", "tickets.csv", "gone.csv", "Cannot read"),
        ("suite.toml", "baseline.json", "basline.json", "basline.json, is missing"),
        ("recipe.toml", "properties.team", "properties.group", "scored on “team”"),
        ("baseline.json", '"answers"', '<<<<<<< HEAD "answers"', "baseline.json is not a baseline"),
        ("golden.csv", "T-02,2", "T-02,two", "item “T-02”, severity"),
    ],
)
def test_files_that_cannot_be_evaluated_are_refused_with_the_cause(admin, folder, name, old, new, cause):
    edit(folder / name, old, new)
    with pytest.raises(BadInput, match=cause):
        load_suite(admin, folder / "suite.toml")


def test_a_column_of_labels_that_was_emptied_cannot_pass_the_gate(admin, folder):
    (folder / "golden.csv").write_text("id,severity,team\nT-01,3,\nT-02,2,\n")
    with pytest.raises(BadInput, match="scored on “team”"):
        load_suite(admin, folder / "suite.toml")


def test_a_baseline_is_saved_only_where_the_suite_file_says(admin, folder):
    edit(folder / "suite.toml", 'baseline = "baseline.json"', "")
    assert load_suite(admin, folder / "suite.toml").suite.baseline is None
    with pytest.raises(BadInput, match="names no file"):
        load_suite(admin, folder / "suite.toml", new_baseline=True)


def test_a_renamed_suite_keeps_its_baseline_and_another_suite_cannot_use_it(admin, folder):
    edit(folder / "suite.toml", "Example:", "Renamed:")
    assert load_suite(admin, folder / "suite.toml").suite.baseline
    edit(folder / "suite.toml", "top =", "size = 20\ntop =")
    with pytest.raises(BadInput, match="a suite with other items"):
        load_suite(admin, folder / "suite.toml")


def test_a_golden_saved_by_a_spreadsheet_is_the_same_version(admin, folder):
    first = load_suite(admin, folder / "suite.toml").suite.golden
    header, *rows = (folder / "golden.csv").read_text().replace(",", ";").splitlines()
    (folder / "golden.csv").write_text("\r\n".join([header.title(), *map(str.upper, reversed(rows))]), "utf-16")
    assert load_suite(admin, folder / "suite.toml").suite.golden == first


def test_the_baselines_ranking_outlives_a_fault_in_reduce_itself(admin, member, folder, monkeypatch):
    right = frozen_ranking(load_suite(admin, folder / "suite.toml").suite.golden)
    rank = maps.rank
    monkeypatch.setattr(maps, "rank", lambda *given: rank(*given)[::-1])
    assert frozen_ranking(load_suite(member, folder / "suite.toml").suite.golden) == right
    assert frozen_ranking(load_suite(member, folder / "suite.toml", new_baseline=True).suite.golden) != right
