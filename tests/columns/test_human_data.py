"""Synthetic files that resemble a researcher's, each with one trap. Every one is saved in three ways."""

import numpy as np
import pandas as pd
import pytest

import scm
from scm.errors import InputError
from scm.observations.reader import read_observations

COLUMNS = ["participant", "target", "prime", "condition", "lexicality", "soa", "rt", "correct"]


@pytest.fixture(params=["plain", "semicolons-utf-16", "tabs-upper-case"])
def save(request, tmp_path):
    def save_table(table, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if request.param == "semicolons-utf-16":
            table.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16")
        elif request.param == "tabs-upper-case":
            path.write_text(table.to_csv(index=False, sep="\t").upper())
        else:
            table.to_csv(path, index=False)
        return path

    return save_table


@pytest.fixture
def trials(study):
    return study[COLUMNS].copy()


@pytest.fixture
def compare(save):
    return lambda table, **settings: scm.compare(save(table), model="ltrs", outlier_sd=0, **settings)


@pytest.fixture
def read(save):
    return lambda table, **settings: read_observations(save(table), {"outlier_sd": 0} | settings)


@pytest.fixture
def get_remedy(parse_remedy):
    def get_first_remedy(run, table, message):
        with pytest.raises(InputError, match=f"(?i){message}") as error:
            run(table)
        return parse_remedy(str(error.value))

    return get_first_remedy


def list_word_effects(comparison):
    return comparison.effects.query("lexicality == 'word'")["observed"].round(6).tolist()


def test_condition_that_is_frequency_stops(compare, get_remedy, trials, study):
    table = trials.assign(relatedness=trials["condition"], condition=study["frequency"])
    remedy = get_remedy(compare, table, "pool trials that differ in 'relatedness'")
    assert list_word_effects(compare(table, **remedy)) == [30]
    assert list_word_effects(compare(table, columns=remedy["columns"] | {"group": "condition"})) == [30, 30]


@pytest.mark.parametrize(
    "template", ["{frequency}_{condition}", "{condition} {frequency}", "{frequency[0]}{is_related}"]
)
def test_crossed_labels_get_their_own_controls(compare, trials, study, template):
    rows = study.assign(is_related=study["condition"] == "related").to_dict("records")
    assert list_word_effects(compare(trials.assign(condition=[template.format(**row) for row in rows]))) == [30, 30]


def test_crossed_labels_get_their_own_controls_in_a_simulation(save, study):
    stimuli = study.assign(condition=study["frequency"] + "_" + study["condition"])[["target", "prime", "condition"]]
    controls = scm.simulate(stimuli=save(stimuli.drop_duplicates())).design.controls
    assert {name.lower(): control.lower() for name, control in controls.items()} == {
        "high_related": "high_unrelated",
        "low_related": "low_unrelated",
    }


@pytest.mark.parametrize("dropped_columns", [[], ["condition"]])
def test_labels_in_the_prime_column_are_the_condition(compare, save, trials, dropped_columns):
    table = trials.assign(prime=trials["condition"]).drop(columns=dropped_columns)
    with pytest.raises(InputError, match=r"(?i)'prime' holds conditions"):
        scm.simulate(stimuli=save(table))
    comparison = scm.compare(save(table), model="scm", outlier_sd=0)
    assert list_word_effects(comparison) == [30]
    assert "priming" not in set(comparison.scores["level"])
    assert list_word_effects(compare(table.assign(prime_word=trials["prime"]))) == [30]


def test_few_unknown_values_in_the_prime_column_stop(read, get_remedy, trials):
    table = trials.assign(prime=trials["condition"].map({"related": "gleich", "unrelated": "anders"}))
    remedy = get_remedy(read, table.drop(columns="condition"), "may hold prime types")
    assert read(table.drop(columns="condition"), **remedy).keys[:2] == ["target", "condition"]


@pytest.mark.parametrize("targets", [lambda study: study["lexicality"], lambda study: pd.factorize(study["target"])[0]])
def test_labels_or_numbers_in_the_target_column_stop(compare, get_remedy, trials, study, targets):
    table = trials.assign(target=targets(study), shown=trials["target"])
    assert list_word_effects(compare(table, **get_remedy(compare, table, "not the target strings"))) == [30]


def test_citation_column_does_not_select_the_task(compare, save, trials):
    table = trials.assign(Reference="Smith2020")
    assert list_word_effects(compare(table)) == [30]
    assert "reference" not in scm.simulate(stimuli=save(table.drop(columns="participant"))).priming


def test_base_words_do_not_select_the_task(read, get_remedy, trials):
    table = trials.assign(reference=trials["target"].where(trials["lexicality"] == "word", "garden"))
    assert "reference" not in read(table, **get_remedy(read, table, "base words")).keys


def test_labels_that_differ_in_case_are_one_condition(compare, trials):
    trials["condition"] = trials["condition"].mask(trials["participant"] > 4, trials["condition"].str.title())
    assert list_word_effects(compare(trials)) == [30]


@pytest.mark.parametrize("header", ["PrimeDur", "SOA (ms)", "Prime (ms)", "prime.time"])
@pytest.mark.parametrize("duration", [33, 0.0333])
def test_timing_headers_of_lists_are_read_in_data(read, trials, header, duration):
    assert set(read(trials.drop(columns="soa").assign(**{header: duration})).rows["soa"]) == {33}


def test_soa_longer_than_the_prime_needs_an_experiment(compare, get_remedy, trials, write):
    table = trials.assign(soa=100, prime_duration=33)
    assert set(compare(table, **get_remedy(compare, table, "'soa' is 100")).effects["soa"]) == {33}
    write("list.csv", table[["target", "prime", "condition"]].drop_duplicates().to_csv(index=False))
    experiment = write("experiment.yaml", "stimuli: list.csv\nsoa: 100\nblank: 67\n")
    assert set(compare(table, experiment=experiment).effects["soa"]) == {100}
    assert set(compare(table.drop(columns="soa"), experiment=experiment).effects["soa"]) == {100}


@pytest.mark.parametrize("header", ["prime_duration", "soa", "prime_frames", "SOA (frames)"])
def test_durations_in_frames_stop(read, save, get_remedy, trials, header):
    table = trials.drop(columns="soa").assign(**{header: 3})
    assert set(read(table, **get_remedy(read, table, "screen frames")).rows["soa"]) == {50}

    def simulate(stimuli, **settings):
        return scm.simulate(stimuli=save(stimuli.drop(columns=["participant", "rt", "correct"])), **settings)

    assert set(simulate(table, **get_remedy(simulate, table, "screen frames")).trials["soa"]) == {50}


def test_logged_backward_mask_stops(read, trials):
    with pytest.raises(InputError, match="logs a mask of up to 33 ms"):
        read(trials.assign(backward_mask_duration=33))
    assert read(trials.assign(mask_duration=500)).participant_count == 8


def test_soa_setting_that_contradicts_the_data_stops(compare, trials):
    assert set(compare(trials, soa=50).effects["soa"]) == {50}
    with pytest.raises(InputError, match="gives an SOA of 50 ms, not 33"):
        compare(trials, soa=33)


@pytest.mark.parametrize(
    ("transform", "unit"), [(lambda rt: 1000 / rt, "speed"), (lambda rt: -1000 / rt, "speed"), (np.log, "log")]
)
def test_transformed_times_stop(compare, trials, transform, unit):
    table = trials.assign(rt=transform(trials["rt"]))
    with pytest.raises(InputError, match=f'rt_unit="{unit}"'):
        compare(table)
    assert list_word_effects(compare(table, rt_unit=unit)) == [30]


def test_slow_times_in_seconds_need_a_header_that_says_so(read, trials):
    slow_times = (trials["rt"] + 700) / 1000
    with pytest.raises(InputError, match="does not show its unit"):
        read(trials.assign(rt=slow_times))
    for header in ("key_resp.rt", "RT (s)"):
        assert read(trials.drop(columns="rt").assign(**{header: slow_times})).rows["rt"].min() > 1000


def test_times_in_microseconds_stop(read, trials):
    with pytest.raises(InputError, match="no usual reaction time"):
        read(trials.assign(rt=trials["rt"] * 1000))


@pytest.mark.parametrize("dropped_columns", [[], ["lexicality"]])
def test_correct_answer_is_not_accuracy(read, get_remedy, trials, study, dropped_columns):
    answers = study["key"].map({"j": "yes", "f": "no"})
    table = trials.assign(correct=answers, response=study["response"]).drop(columns=dropped_columns)
    remedy = get_remedy(read, table, "holds an answer")
    assert read(table, **remedy).rows["correct"].tolist() == study["correct"].tolist()


def test_participants_answer_is_not_accuracy(read, get_remedy, trials, study):
    table = trials.assign(correct=(study["response"] == "j").astype(int))
    remedy = get_remedy(read, table, "holds an answer")
    assert read(table, **remedy).rows["correct"].tolist() == study["correct"].tolist()


@pytest.mark.parametrize(
    ("header", "codes", "message"),
    [
        ("Score", "CE", None),
        ("acc", "12", None),
        ("acc", "21", "neither 1 nor 0"),
        ("acc", "01", "only 6%"),
        ("Richtig", "rf", "may be one"),
    ],
)
def test_accuracy_in_any_coding_is_read(read, get_remedy, trials, header, codes, message):
    table = trials.drop(columns="correct").assign(**{header: trials["correct"].map({1: codes[0], 0: codes[1]})})
    remedy = get_remedy(read, table, message) if message else {}
    assert read(table, **remedy).rows["correct"].tolist() == trials["correct"].tolist()


def test_responses_without_accuracy_stop(read, get_remedy, trials, study):
    table = trials.drop(columns="correct").assign(response=study["response"])
    remedy = get_remedy(read, table, "no column for accuracy")
    assert read(table, **remedy).rows["correct"].tolist() == trials["correct"].tolist()
    assert read(table, columns={"correct": "none"}).rows["correct"].all()


@pytest.mark.parametrize(
    ("header", "codes"),
    [("Condition", ("word", "nonword")), ("Type", ("HF", "pseudoword")), ("lexicality", "12"), ("corrAns", "mz")],
)
def test_lexicality_overrides_the_vocabulary(read, trials, header, codes):
    table = trials[["participant", "target", "rt", "correct"]].replace({"target": {"garpen": "scup"}})
    table[header] = trials["lexicality"].map({"word": codes[0], "nonword": codes[1]})
    assert read(table).rows["lexicality"].tolist() == trials["lexicality"].tolist()


def test_reversed_lexicality_stops_in_data_and_in_lists(read, save, get_remedy, trials):
    table = trials.assign(lexicality=(trials["lexicality"] == "nonword").astype(int))
    remedy = get_remedy(read, table, "1 means a word")
    assert read(table, **remedy).rows["lexicality"].tolist() == trials["lexicality"].tolist()
    simulation = scm.simulate(stimuli=save(table[["target", "lexicality"]]), **remedy)
    assert simulation.trials["lexicality"].tolist() == trials["lexicality"].tolist()


def test_lexicality_of_the_primes_stops(read, trials):
    with pytest.raises(InputError, match="same targets as words and as nonwords"):
        read(trials.assign(lexicality=trials["condition"].map({"related": "word", "unrelated": "nonword"})))


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ({"lexicality": "1:wrod"}, "means word or nonword, not 'wrod'"),
        ({"lexicality": "7:word"}, "neither word nor nonword|any of the cells 7"),
        ({"lexicality": "word"}, "not of the form CELL:MEANING"),
        ({"target": "a:b"}, "no role 'target'"),
    ],
)
def test_invalid_codes_are_rejected(read, trials, codes, message):
    with pytest.raises(InputError, match=message):
        read(trials, codes=codes)


def test_semantic_primes_are_compared_by_their_labels(compare, trials):
    table = trials.assign(prime=trials["prime"].mask(trials["condition"] == "related", "x" + trials["target"].str[-1]))
    table["condition"] = trials["condition"].map({"related": "rel", "unrelated": "unr"})
    assert list_word_effects(compare(table)) == [30]


def test_unrecognizable_control_stops(compare, trials):
    table = trials.assign(prime=trials["prime"].mask(trials["condition"] == "related", "x" + trials["target"].str[-1]))
    table["condition"] = trials["condition"].map({"related": "a", "unrelated": "b"})
    with pytest.raises(InputError, match="show which is the control"):
        compare(table)
    assert list_word_effects(compare(table, control="b")) == [30]


def test_swapped_labels_stop(compare, get_remedy, trials):
    table = trials.assign(condition=trials["condition"].map({"related": "unrelated", "unrelated": "related"}))
    assert list_word_effects(compare(table, **get_remedy(compare, table, "labels may be swapped"))) == [30]


def test_list_is_not_a_group(compare, trials, study):
    assert list_word_effects(compare(trials.assign(Group=study["list"]))) == [30]
    assert list_word_effects(compare(trials.assign(Group=study["frequency"]))) == [30, 30]
    with pytest.raises(InputError, match="is a counterbalancing list"):
        compare(trials.assign(version=study["list"]), columns={"group": "version"})


def test_participant_groups_are_pooled_unless_named(compare, trials):
    table = trials.assign(Group=np.where(trials["participant"] > 4, "old", "young"))
    assert list_word_effects(compare(table)) == [30]
    assert list_word_effects(compare(table, columns={"group": "Group"})) == [30, 30]


@pytest.mark.parametrize("accuracy_columns", [["correct"], ["response", "corrAns"]])
def test_withheld_responses_count_as_correct(read, study, accuracy_columns):
    is_pressed = study["response"] == "j"
    table = study.assign(
        rt=study["rt"].where(is_pressed, 0),
        response=np.where(is_pressed, "space", ""),
        corrAns=np.where(study["key"] == "j", "space", ""),
    )
    items = read(table[["participant", "target", "lexicality", "rt", *accuracy_columns]]).aggregate(["lexicality"])
    assert items["accuracy"].tolist() == [0.9375, 0.9375]


def test_deadline_without_a_response_is_no_time(read, trials):
    table = trials.assign(response="j")
    table.loc[:2, ["response", "rt"]] = ["", 1750]
    assert read(table, keep_errors=True).rows["rt"].max() < 1750


def get_mistimed_count(observations):
    return observations.cleaning.set_index("step")["removed"].get("Prime mistimed by half a frame or more", 0)


@pytest.mark.parametrize(("refresh_rate", "expected_count"), [(60, 3), (144, 4)])
@pytest.mark.parametrize("dropped_columns", [[], ["soa"]])
def test_mistimed_primes_are_left_out(read, trials, refresh_rate, expected_count, dropped_columns):
    durations = [16.7, 66.7, 4000, 56.9, 52.1, *[50.0] * (len(trials) - 5)]
    table = trials.assign(measured_prime_ms=durations, refresh_rate=refresh_rate).drop(columns=dropped_columns)
    observations = read(table)
    assert get_mistimed_count(observations) == expected_count
    assert set(observations.rows["soa"]) == {50}


def test_measured_durations_under_the_usual_header_are_clustered(read, trials):
    durations = np.resize([33.2, 33.4, 34.0, 66.6, 66.7, 67.1], len(trials))
    durations[0] = 100
    observations = read(trials.assign(soa=durations))
    assert get_mistimed_count(observations) == 1
    assert set(observations.rows["soa"]) == {33, 67}


def test_wrong_duration_on_every_trial_stops(read, get_remedy, trials):
    table = trials.assign(measured_prime_ms=66.7)
    assert set(read(table, **get_remedy(read, table, "where 50 ms were intended")).rows["soa"]) == {67}


def test_one_id_for_several_sessions_stops(read, get_remedy, trials):
    table = trials.assign(participant=trials["participant"] % 2, start_time=trials["participant"] * 1000)
    assert read(table, **get_remedy(read, table, "same ID")).participant_count == 8


def test_one_id_in_files_with_the_same_targets_stops(save, trials):
    for number, rows in trials.groupby("participant"):
        directory = save(rows.assign(participant=min(number, 7)), f"logs/{number}.csv").parent
    with pytest.raises(InputError, match=r"same ID \(7\) to several sessions, in different files"):
        read_observations(directory)
    assert read_observations(directory, {"columns": {"participant": "none"}}).participant_count == 8
    assert read_observations(directory, {"columns": {"participant": "participant"}}).participant_count == 7


def test_files_may_differ_in_headers_and_decimal_marks(trials, write):
    seconds = trials.assign(rt=trials["rt"] / 1000)
    write("logs/a.csv", seconds.query("participant <= 4").to_csv(index=False))
    renamed = seconds.query("participant > 4").rename(columns={"target": "Word", "correct": "ACC", "soa": "SOA"})
    directory = write("logs/b.csv", renamed.to_csv(index=False, sep=";", decimal=",")).parent
    assert list_word_effects(scm.compare(directory, model="ltrs", outlier_sd=0)) == [30]


def test_reading_is_printed_first_and_saved(cli, trials, study, write, tmp_path):
    table = trials.assign(lexicality=trials["lexicality"].map({"word": "A", "nonword": "B"}), Group=study["list"])
    path = write("data.csv", table.rename(columns={"participant": "Subj"}).to_csv(index=False))
    arguments = ["--model", "ltrs", "--code", "lexicality=a:word,b:nonword", "--no-report", "--out", "out"]
    assert cli("compare", path, *arguments).stdout.startswith("How the data")
    reading = pd.read_csv(tmp_path / "out/reading.csv", dtype=str, keep_default_na=False)
    rows = reading[["role", "column", "value", "meaning", "count"]].to_numpy().tolist()
    for expected in (
        ["participant", "Subj", "", "participants", "8"],
        ["target", "target", "", "targets", "32"],
        ["condition", "condition", "", "conditions", "2"],
        ["condition", "condition", "related", "related, compared with unrelated", "128"],
        ["lexicality", "lexicality", "B", "nonword", "128"],
        ["correct", "correct", "0", "error", "16"],
        ["rt", "rt", "", "ms", "256"],
        ["group", "Group", "", "not used: holds counterbalancing lists, which are pooled", ""],
    ):
        assert expected in rows


@pytest.mark.parametrize(
    ("arguments", "spec"),
    [
        (["correlate", "simulation", "data.csv", "--no-report"], ""),
        (["power", "spec.yaml"], "experiment: experiment.yaml\npilot: data.csv\n"),
        (
            ["fit", "spec.yaml"],
            "experiment: experiment.yaml\nobserved: data.csv\nparameters: {power: [2, 3]}\n"
            "folds: 1\nsamples: 0\nevaluations: 1\n",
        ),
    ],
)
def test_other_commands_print_and_save_the_reading(cli, trials, write, tmp_path, arguments, spec):
    write("data.csv", trials.to_csv(index=False))
    write("list.csv", trials[["target", "prime", "condition"]].drop_duplicates().to_csv(index=False))
    write("spec.yaml", spec)
    cli("simulate", write("experiment.yaml", "stimuli: list.csv\nsoa: 50\n"), "--out", "simulation")
    assert cli(*arguments, "--out", "out").stdout.startswith("How the")
    reading = pd.read_csv(tmp_path / "out/reading.csv")
    assert reading.query("meaning == 'participants'")["count"].tolist() == [8]


def test_control_group_of_readers_is_no_control_condition(compare, trials):
    with pytest.raises(InputError, match="both related and unrelated primes"):
        compare(trials.assign(condition=np.where(trials["participant"] > 4, "dyslexic", "control")))


@pytest.mark.parametrize("header", ["practice_trial", "warmup", "is_training"])
def test_practice_flags_under_other_headers_are_left_out(compare, trials, header):
    practice = trials.query("condition == 'related'").assign(rt=1500, **{header: True})
    assert list_word_effects(compare(pd.concat([practice, trials.assign(**{header: False})]))) == [30]


def test_responses_under_an_unknown_header_stop(read, get_remedy, trials, study):
    table = trials.drop(columns="correct").assign(Taste=study["response"])
    assert read(table, **get_remedy(read, table, "has responses")).rows["correct"].tolist() == study["correct"].tolist()


@pytest.mark.parametrize(("header", "mark", "message"), [("error", "1", None), ("Fehler", "x", "may be one")])
def test_errors_that_are_marked_among_blanks_are_read(read, get_remedy, trials, header, mark, message):
    table = trials.drop(columns="correct").assign(**{header: np.where(trials["correct"], "", mark)})
    remedy = get_remedy(read, table, message) if message else {}
    assert read(table, **remedy).rows["correct"].tolist() == trials["correct"].tolist()


def test_response_codes_that_are_reversed_for_some_participants_stop(read, trials, study):
    responses = study["response"].mask(study["participant"] > 6, study["response"].map({"j": "f", "f": "j"}))
    with pytest.raises(InputError, match="participants 7, 8 are wrong on most trials"):
        read(trials.drop(columns="correct").assign(response=responses), codes={"response": "j:word,f:nonword"})


def test_rare_duration_that_some_targets_always_have_was_intended(read, trials):
    durations = np.where(trials["target"].isin(["garden", "market"]), 66.7, 33.3)
    assert set(read(trials.drop(columns="soa").assign(measured_prime_ms=durations)).rows["soa"]) == {33, 67}


def test_other_header_with_soa_stops(read, get_remedy, trials):
    table = trials.drop(columns="soa").assign(soa_level=33)
    assert set(read(table, **get_remedy(read, table, "may be the prime's duration")).rows["soa"]) == {33}


def test_fillers_and_missing_primes_give_no_effect(compare, trials):
    fillers = trials.head(32).assign(target=trials["target"].head(32) + "s", condition="filler_word", rt=900)
    missing = trials.query("target == 'garden'").assign(prime="NA")
    assert list_word_effects(compare(pd.concat([trials, fillers, missing]))) == [30]


def test_condition_without_a_named_control_gets_one_by_its_primes(compare, trials, study):
    conditions = (study["frequency"] + "_" + trials["condition"]).replace({"low_unrelated": "low_unrl"})
    assert list_word_effects(compare(trials.assign(condition=conditions))) == [30, 30]
