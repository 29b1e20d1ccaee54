import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scm.experiment.priming import CellAnalysis
from scm.models.prediction import Prediction


def analyze_rows(rows, method_name="compute_priming"):
    trials = pd.DataFrame(rows, columns=["target", "condition", "response", "latency"]).assign(
        lexicality="word", soa=55, zipf=4
    )
    prediction = Prediction(
        latency=trials["latency"].to_numpy(float), is_correct=(trials["response"] == "yes").to_numpy()
    )
    return getattr(CellAnalysis(trials, {"related": "unrelated"}, []), method_name)(prediction).iloc[0]


def build_rows(condition, targets, latencies):
    return [(target, condition, "yes", latency) for target, latency in zip(targets, latencies, strict=True)]


RELATED, UNRELATED = [70, 85, 78, 90], [100, 104, 111, 103]
PAIRED = build_rows("related", "abcd", RELATED) + build_rows("unrelated", "dcba", UNRELATED[::-1])


def test_paired_interval_equals_student_t():
    effect = analyze_rows(PAIRED)
    assert (effect["n"], effect["effect"]) == (4, 23.75)
    assert effect[["ci_low", "ci_high"]].tolist() == pytest.approx(
        stats.ttest_rel(UNRELATED, RELATED).confidence_interval()
    )


def test_failed_target_is_excluded_from_both_conditions():
    failures = [
        ("e", "related", "no", 95),
        ("e", "unrelated", "yes", 500),
        ("f", "related", "timeout", np.nan),
        ("g", "related", "yes", 1),
        ("g", "unrelated", "no", 93),
    ]
    effect = analyze_rows(PAIRED + failures)
    assert effect["n":"ci_high"].equals(analyze_rows(PAIRED)["n":"ci_high"])
    assert effect[["errors", "timeouts", "control_errors"]].tolist() == [2, 1, 1]
    assert analyze_rows(PAIRED + failures, "summarize_conditions")["latency"] == np.mean([*RELATED, 1])


def test_repeated_target_counts_as_one_item():
    effect = analyze_rows([*PAIRED, ("a", "related", "yes", 78)])
    assert (effect["n"], effect["effect"]) == (4, 22.75)


def test_between_item_interval_equals_welch_t():
    effect = analyze_rows(build_rows("related", "abcd", RELATED) + build_rows("unrelated", "efgh", UNRELATED))
    assert effect["items"] == "different"
    assert effect[["ci_low", "ci_high"]].tolist() == pytest.approx(
        stats.ttest_ind(UNRELATED, RELATED, equal_var=False).confidence_interval()
    )


def test_insufficient_items_yield_nan():
    assert np.isnan(analyze_rows(PAIRED[3:5])["ci_low"])
    assert np.isnan(analyze_rows([("a", "related", "no", 93), ("a", "unrelated", "yes", 99)])["effect"])
