"""One synthetic study, saved as many labs would save it: every command reads it correctly, or says how to."""

import random
import re

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import scm
from scm.cli import main

EFFECT = 30
STUDY_COUNT = 40
MAX_STOP_COUNT = 3

HEADERS = {
    "participant": ["participant", "Subject", "subject_nr", "subj", "PID", "Participant ID", "pp"],
    "target": ["target", "Word", "Stimulus", "TargetWord", "item", "string"],
    "prime": ["prime", "PrimeWord", "prime_string", "Primes"],
    "condition": ["condition", "Cond", "PrimeType", "relatedness", "prime_condition", "Related", "Kind"],
    "lexicality": ["lexicality", "is_word", "Lexical Status", "TargetType", "stimulus_type", "Status"],
    "soa": ["soa", "SOA (ms)", "PrimeDur", "prime_duration", "prime time"],
    "rt": ["rt", "RT (ms)", "Target.RT", "response_time", "Latency", "Reaction Time"],
    "correct": ["correct", "ACC", "accuracy", "Target.ACC", "Score", "is_correct"],
}
CODES = {
    "condition": [
        *(("related", "unrelated"), ("identity", "control"), ("rel", "unr"), ("ID", "UR")),
        *(("1", "0"), ("1", "2"), ("2", "1"), ("same", "different")),
    ],
    "lexicality": [
        *(("word", "nonword"), ("W", "NW"), ("W", "N"), ("1", "0"), ("yes", "no"), ("TRUE", "FALSE")),
        *(("word", "pseudoword"), ("1", "2"), ("2", "1"), ("0", "1"), ("Wort", "Nichtwort")),
    ],
    "correct": [
        *(("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("True", "False"), ("correct", "incorrect"), ("yes", "no")),
        *(("C", "E"), ("hit", "miss"), ("right", "wrong"), ("1", "2"), ("0", "1")),
    ],
}
DISTRACTORS = {
    "Group": lambda study: study["list"],
    "List": lambda study: study["list"],
    "Reference": lambda study: "Smith2020",
    "FreqBand": lambda study: study["frequency"],
    "Trial": lambda study: study.groupby("participant").cumcount() + 1,
    "Block": lambda study: study.groupby("participant").cumcount() // 16 + 1,
    "Age": lambda study: 18 + study["participant"] % 5,
    "Handedness": lambda study: study["participant"].map(lambda number: "left" if number == 3 else "right"),
    "Response": lambda study: study["response"],
    "corrAns": lambda study: study["key"],
    "mask": lambda study: "######",
    "Duration": lambda study: 2000,
    "Length": lambda study: 6,
    "Date": lambda study: "2026-03-0" + study["participant"].astype(str),
}


def disguise_study(study, rng):
    """Return `study` under random headers, codes, letter case and further columns; and each role's header."""
    headers = {role: rng.choice([str, str, str.upper, str.lower])(rng.choice(names)) for role, names in HEADERS.items()}
    table = study[list(HEADERS)].copy()
    for role, first_value in (("condition", "related"), ("lexicality", "word"), ("correct", 1)):
        first_code, second_code = rng.choice(CODES[role])
        table[role] = (study[role] == first_value).map({True: first_code, False: second_code})
    if rng.random() < 0.3:  # two experimenters typed the labels
        table["condition"] = table["condition"].mask(study["participant"] > 4, table["condition"].str.title())
    table["target"] = table["target"].map(rng.choice([str.upper, str.lower]))
    if rng.random() < 0.2 and "ms" not in headers["rt"].lower():
        table["rt"] = table["rt"] / 1000
    table = table.rename(columns=headers)
    for name in rng.sample(sorted(DISTRACTORS), rng.randrange(7)):
        table[name] = DISTRACTORS[name](study)
    if rng.random() < 0.15 and headers["condition"].lower() not in ("condition", "cond"):
        table["Condition"] = study["frequency"]
    return table[rng.sample(list(table), len(table.columns))], headers


@pytest.fixture(scope="module")
def directory(study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    stimuli = study[["target", "prime", "condition", "lexicality"]].drop_duplicates()
    stimuli.to_csv(directory / "stimuli.csv", index=False)
    (directory / "experiment.yaml").write_text("stimuli: stimuli.csv\nsoa: 50\nmodel: scm_rt\n")
    return directory


def run_compare(directory, path, options):
    output_directory = directory / "out"
    arguments = ["compare", str(path), "--model", "ltrs", "--outlier-sd", "0", "--no-report", "--out", output_directory]
    result = CliRunner().invoke(main, [*map(str, arguments), *options], catch_exceptions=False)
    if result.exit_code == 2:
        raise scm.InputError(result.stderr.strip())
    effects = pd.read_csv(output_directory / "effects.csv")
    return effects.query("lexicality == 'word'")["observed"].tolist()


def run_correlate(directory, path, settings):
    conditions = scm.correlate(scm.simulate(directory / "experiment.yaml"), path, outlier_sd=0, **settings).conditions
    return conditions.query("lexicality == 'word'")["human_effect"].dropna().tolist()


def run_fit(directory, path, settings):
    spec = {"experiment": "experiment.yaml", "observed": path.name, "parameters": {"caution": [0.5, 1.5]}}
    spec |= {"folds": 1, "samples": 0, "evaluations": 1, "outlier_sd": 0}
    (directory / "fit.yaml").write_text(yaml.safe_dump(spec | settings))
    trials = scm.fit(directory / "fit.yaml").predictions.dropna(subset="observed")
    words = trials[
        trials["target"].isin(pd.read_csv(directory / "stimuli.csv").query("lexicality == 'word'")["target"])
    ]
    means = words.groupby(words["prime"] == words["target"])["observed"].mean()
    return [means[False] - means[True]]


def run_power(directory, path, settings):
    """Return the effect in the trials from which `power` estimates the variances."""
    from scm.planning.power.analysis import load_power_plan

    pilot = {"source": path.name, "outlier_sd": 0} | settings
    (directory / "power.yaml").write_text(yaml.safe_dump({"experiment": "experiment.yaml", "pilot": pilot}))
    trials = load_power_plan(directory / "power.yaml").pilot.trials
    assert trials["condition"].nunique() == 2
    means = trials.groupby(trials["prime"] == trials["target"])["rt"].mean()
    return [means[False] - means[True]]


def add_remedy(settings, remedy, headers):
    """Merge `remedy` into `settings`, with the right header in place of NAME."""
    if isinstance(remedy, list):
        return settings + [re.sub(r"(\w+)=NAME$", lambda match: f"{match[1]}={headers[match[1]]}", w) for w in remedy]
    merged = dict(settings)
    for key, value in remedy.items():
        if isinstance(value, dict):
            value = merged.get(key, {}) | {role: headers[role] if v == "NAME" else v for role, v in value.items()}
        merged[key] = value
    return merged


@pytest.mark.parametrize("run_command", [run_compare, run_correlate, run_fit, run_power])
def test_every_command_gives_the_effect_or_a_remedy_that_works(run_command, study, directory, parse_remedy):
    stopped_seeds = set()
    for seed in range(STUDY_COUNT):
        rng = random.Random(seed)
        table, headers = disguise_study(study, rng)
        path = directory / "data.csv"
        table.to_csv(path, index=False, sep=rng.choice(",;\t"), encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        settings = [] if run_command is run_compare else {}
        effects, messages = None, []
        while effects is None and len(messages) <= MAX_STOP_COUNT:
            try:
                effects = run_command(directory, path, settings)
            except scm.InputError as error:
                stopped_seeds.add(seed)
                messages.append(str(error))
                settings = add_remedy(settings, parse_remedy(str(error)), headers)
        assert effects == [pytest.approx(EFFECT)], (seed, messages, table.head())
    assert 0 < len(stopped_seeds) < STUDY_COUNT / 3
