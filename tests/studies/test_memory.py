import pytest

import analytics
import simulator


@pytest.mark.slow
def test_the_hands_study_fits_in_less_memory_than_a_join_of_all_its_deals(tmp_path, monkeypatch):
    simulator.simulate("guandan", matches=100_000, bots="greedy", plays=False, out=tmp_path)
    monkeypatch.setattr("analytics.studies.api.MEMORY_LIMIT", "100MB")
    found = analytics.study("hands", tmp_path, sample=400, workers=2)
    assert found["by_fewest_plays"].query("measure == 'won'")["n"].sum() == 400
