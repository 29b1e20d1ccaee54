"""Reaction times in the supported file formats. Each form must give the clean file's numbers."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scm.errors import InputError
from scm.observations import sources


def prepend_practice(trials, **marker_columns):
    """Prepend 20 slow trials that change the results unless they are excluded as practice."""
    return pd.concat([trials.head(20).assign(rt=650, correct=1, **marker_columns), trials])


def format_eprime_export(trials):
    rows = prepend_practice(trials.assign(stage="TrialProc"), stage="PracProc").assign(fixation=0)
    names = ["Subject", "Stim1", "Stim2", "Target.RT", "Target.ACC", "Procedure[Trial]", "Fixation.ACC"]
    return ("experiment.emrg2\r\n" + rows.to_csv(sep="\t", index=False, header=names)).encode("utf-16")


def format_jspsych_csv(trials):
    rows = pd.DataFrame(
        {
            "subject_id": trials["participant"],
            "stimulus": '<p class="pair">' + trials["char1"] + "&nbsp;&nbsp;" + trials["char2"] + "</p>",
            "rt": trials["rt"],
            "correct": trials["correct"].map({1: "true", 0: "false"}),
            "trial_type": "html-keyboard-response",
        }
    )
    fixations = rows.assign(stimulus="<div>+</div>", rt="null", correct="")
    return pd.concat([fixations, rows]).to_csv(index=False)


FORMATTERS = {
    "practice in any column": lambda table: prepend_practice(table.assign(section="main"), section="Practice").to_csv(),
    "a phase after practice": lambda table: prepend_practice(
        table.assign(phase="post_practice"), phase="prac"
    ).to_csv(),
    "undefined times": lambda table: pd.concat([table, table.head(2).assign(rt="undefined")]).to_csv(),
    "R's NA for no pair": lambda table: (
        pd.concat([table.assign(pair=table["char1"] + table["char2"], key="j"), table.head(2)])
        .drop(columns=["char1", "char2"])
        .to_csv(na_rep="NA")
    ),
    "semicolons, decimal commas, seconds": lambda table: table.assign(rt=table["rt"] / 1000).to_csv(
        sep=";", decimal=","
    ),
    "a title": lambda table: "Experiment 1, all participants\n\n" + table.to_csv(index=False),
    "blank times": lambda table: pd.concat(
        [table, table.head(9).assign(rt=""), table.tail(9).assign(rt="NA")]
    ).to_csv(),
    "negative times": lambda table: (
        table.assign(rt=table["rt"] * (2 * table["correct"] - 1)).drop(columns="correct").to_csv()
    ),
    "an error column": lambda table: table.assign(Error=table["correct"] == 0).drop(columns="correct").to_csv(),
    "a practice flag": lambda table: prepend_practice(table.assign(practice=0), practice=1).to_csv(index=False),
    "a practice block": lambda table: prepend_practice(table.assign(block="1"), block="Practice").to_csv(index=False),
    "a condition that is not practice": lambda table: table.assign(condition="unpractised").to_csv(),
    "one column for the pair": lambda table: table.assign(char1=table["char1"] + "-" + table["char2"]).to_csv(
        columns=["participant", "char1", "rt", "correct"], header=["PID", "Pair", "RT (ms)", "Acc"]
    ),
    "digits as decimals": lambda table: table.replace({"1": "1.0", "2": "2.0", "7": "7.0"}).to_csv(),
    "E-Prime": format_eprime_export,
    "jsPsych": format_jspsych_csv,
}


@pytest.mark.parametrize("format_name", FORMATTERS)
def test_file_formats_give_the_same_results(analyze, matrix, trials, write, assert_matches_baseline, format_name):
    assert_matches_baseline(analyze(matrix, write("times.csv", FORMATTERS[format_name](trials))))


def test_practice_is_counted_under_its_marker(analyze, matrix, trials, write):
    path = write("times.txt", format_eprime_export(trials))
    assert analyze(matrix, path).cleaning.iloc[1, :2].tolist() == ["Practice (Procedure[Trial]=PracProc)", 20]
    assert "Practice" not in analyze(matrix, path, keep_practice=True).cleaning.to_csv()


def test_workbook_with_numeric_labels_is_read(analyze, matrix, trials, tmp_path, assert_matches_baseline):
    with pd.ExcelWriter(tmp_path / "times.xlsx") as workbook:
        trials.head(30).to_excel(workbook, sheet_name="Pilot")
        trials.map(lambda cell: int(cell) if str(cell).isdigit() else cell).to_excel(workbook, sheet_name="Main")
    with pytest.raises(InputError, match="several sheets"):
        analyze(matrix, tmp_path / "times.xlsx")
    assert_matches_baseline(analyze(matrix, tmp_path / "times.xlsx", sheet="Main"))


@pytest.mark.parametrize("has_identifier", [True, False])
def test_psychopy_directory_is_read(analyze, matrix, trials, write, assert_matches_baseline, has_identifier):
    for participant, participant_trials in trials.groupby("participant"):
        participant_trials = prepend_practice(participant_trials, loop=0)
        rows = pd.DataFrame(
            {
                "leftChar": participant_trials["char1"],
                "rightChar": participant_trials["char2"],
                "practice_loop.thisN": participant_trials["loop"],
                "key_resp.corr": participant_trials["correct"],
                "key_resp.rt": "[" + (participant_trials["rt"] / 1000).astype(str) + "]",
                "participant": participant if has_identifier else "",
            }
        )
        path = write(f"data/p{participant}.csv", rows.to_csv(index=False).encode("utf-8-sig"))
        write(f"data/p{participant}.psydat", b"\x80")
    assert_matches_baseline(analyze(matrix, path.parent))


def test_pair_means_and_square_matrix_give_the_same_rho(analyze, matrix, expected, write):
    means = expected.pairs[["char1", "char2", "rt"]]
    triangle = means.pivot(index="char1", columns="char2", values="rt")
    square = triangle.combine_first(triangle.T)
    square.loc["A", "B"], square.loc["a", "7"] = 0, -999  # each tested in the other order only
    for source in (means, triangle, write("square.csv", square.to_csv())):
        results = analyze(matrix, source)
        assert results.correlations["rho"][0] == expected.correlations["rho"][0]
        assert results.correlations[["participant_rho", "ceiling_low"]].isna().all(axis=None)
        with pytest.raises(InputError, match="`min_rt` does not apply"):
            analyze(matrix, source, min_rt=200)


def test_standardized_means_keep_negative_values(analyze, matrix, expected):
    scores = expected.pairs[["char1", "char2"]].assign(rt=expected.pairs["rt"] - 1)
    assert analyze(matrix, scores).correlations["rho"][0] == expected.correlations["rho"][0]


def test_two_possible_columns_are_ambiguous(analyze, matrix, trials, assert_matches_baseline):
    ambiguous_trials = trials.assign(**{"mask.RT": 1})
    with pytest.raises(InputError, match=r"rt could be any of the columns rt, mask.RT. .* `columns=..rt.: .NAME"):
        analyze(matrix, ambiguous_trials)
    assert_matches_baseline(analyze(matrix, ambiguous_trials, columns={"rt": "rt"}))


@pytest.mark.parametrize(
    ("corrupt_trials", "message"),
    [
        (lambda table: table.drop(columns="participant"), "seems to hold trials"),
        (lambda table: table.drop(columns="char2"), "no column for char2"),
        (
            lambda table: table.assign(rt=table["rt"].astype(str).mask(table.index == 4, "fast")),
            "row 6, column 'rt': 'fast'",
        ),
        (
            lambda table: table.assign(correct=table["correct"].mask(table.index == 4, 2)),
            "row 6, column 'correct': '2' is",
        ),
        (
            lambda table: table.assign(participant=table["participant"].mask(table.index == 4)),
            "row 6.*participant is missing",
        ),
        (lambda table: table.assign(rt=table["rt"] - 520), "too many times are negative"),
    ],
)
def test_errors_name_the_location(analyze, matrix, trials, write, corrupt_trials, message):
    with pytest.raises(InputError, match=f"times.csv.*{message}"):
        analyze(matrix, write("times.csv", corrupt_trials(trials).to_csv(index=False)))


def test_inconsistent_directories_are_rejected(analyze, matrix, trials, write, monkeypatch):
    directory = write("data/a.csv", trials.to_csv()).parent
    write("data/b.csv", trials.drop(columns="correct").assign(rt=trials["rt"] + 1).to_csv())
    with pytest.raises(InputError, match=r"Only one of .* has a column for correct"):
        analyze(matrix, directory)
    write("data/a.txt", trials.to_csv())
    with pytest.raises(InputError, match=r"the same data twice: a.csv, a.txt"):
        analyze(matrix, directory)
    monkeypatch.setattr(sources, "MAX_FILE_COUNT", 2)
    with pytest.raises(InputError, match="more than the limit of 2 files"):
        analyze(matrix, directory)


CELLS = st.sampled_from(["", "A", "a", "7", "NA", "0", "1", "-1", "0,5", "1e30", "[1]", "practice", "<b>", "é"])


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 4), CELLS), max_size=4), st.integers(1, 30))
def test_arbitrary_cells_give_a_result_or_an_input_error(analyze, matrix, trials, edits, length):
    rows = trials.sample(30, random_state=0).astype(object)
    for row, column, cell in edits:
        rows.iloc[row, column] = cell
    with suppress(InputError):
        assert np.abs(analyze(matrix, rows[:length], permutations=5, bootstraps=5).correlations["rho"][0]) <= 1


@pytest.mark.parametrize("names", [("RT", "Target.ACC", "Correct"), ("Probe.RT", "Fixation.ACC", "key")])
def test_accuracy_of_another_response_is_ambiguous(analyze, matrix, trials, names):
    rows = trials.assign(key=1).rename(columns=dict(zip(("rt", "correct", "key"), names, strict=True)))
    with pytest.raises(InputError, match=r"columns=..correct"):
        analyze(matrix, rows)


def test_directory_counts_each_participant_once(analyze, matrix, trials, write, caplog):
    for name, rows in trials.groupby("participant"):
        directory = write(f"data/s{name}.csv", rows.drop(columns="participant").to_csv()).parent
    assert analyze(matrix, directory, exclude={"participant": f"s{name}"}).participants == 4
    write("data/merged.csv", trials.to_csv())
    with pytest.raises(InputError, match=r"repeats the times of .*merged\.csv"):
        analyze(matrix, directory)
    write("data/merged.csv", "participant,date\n6,today\n")
    assert analyze(matrix, directory).participants == 5
    assert "files without trials are left out: merged.csv" in caplog.text


def test_multiple_missing_value_codes_are_excluded(analyze, matrix, trials):
    coded = pd.concat([trials, trials.tail(4).assign(rt=[-999, -999, -999, -1])])
    pairs = [analyze(matrix, rows, keep_errors=True, outlier_sd=0).pairs for rows in (coded, trials)]
    pd.testing.assert_frame_equal(*pairs)
