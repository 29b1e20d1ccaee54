"""The contribution of each part of `scm_rt`: python benchmarks/ablation.py DATA_DIRECTORY."""

import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_markdown

import scm
from scm.datasets.table4 import SIMULATIONS, Simulations
from scm.experiment.letter_similarity import load_letter_similarity
from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model
from scm.models.rt.estimation import create_weight_fit
from scm.models.tasks import Task

TERM_GROUPS = {
    "Nothing": [],
    "Frequency": ["frequency", "rarity", "commonness", "family_by_frequency"],
    "Length and syllables": ["length", "extra_length", "shortness", "short_common", "syllables"],
    "Spelling probability": ["bigram_surprisal", "ngram_surprisal", "ending_surprisal"],
    "Repeated letters, apostrophes": ["repeated_letters", "double_letters", "apostrophe"],
    "The network's other words": ["best_match", "summed_input"],
    "Shared beginning and ending": ["shared_beginning", "shared_ending"],
    "Stems and suffixes": ["stem", "inflection", "suffix", "compound"],
    "Word family": ["family", "lemma", "family_by_frequency"],
    "Names and listed words": ["name", "listed"],
}


def build_model(population, letter_similarity="visual", **parameters):
    """Create `scm_rt` for English."""
    context = Context(load_lexicon(), population, load_letter_similarity(letter_similarity, Path())[0])
    return create_model("scm_rt", context, (parameters, "ablation"))


def ablate_item_terms(data_directory):
    """Yield the held-out correlations without each group of terms, with the other weights refitted on each half."""
    model = build_model("megastudy")
    task = Task()
    items = pd.read_csv(data_directory / "lexical-decision/elp_items.csv", keep_default_na=False, na_values="")
    items = items.assign(target=items["target"].map(model.lexicon.normalize_string), prime="", soa=0)
    is_word = task.is_yes_correct(items)
    halves = np.random.default_rng(1).integers(2, size=len(items))
    for name, terms in TERM_GROUPS.items():
        predicted = pd.DataFrame(np.nan, items.index, ["rt", "accuracy"])
        for is_training in (halves == 0, halves == 1):
            fitted = refit_without_terms(model, items[is_training], terms)
            prediction = fitted.predict(items[~is_training], task, None)
            predicted[~is_training] = np.column_stack([prediction.latency, prediction.accuracy])
        correlations = [predicted[key][rows].corr(items[key]) for rows in (is_word, ~is_word) for key in predicted]
        yield name, *(f"{correlation:.3f}" for correlation in correlations)


def refit_without_terms(model, items, terms):
    """Return `model` with the weights of `terms` at 0, and the others fitted to `items`."""
    features = model.create_features(items, Task(), None)
    features.target_terms[terms] = 0.0  # the fit leaves the weight of an absent term at its initial value
    start = model.parameters.to_dict()
    for name in start:
        if name.startswith(("word_", "nonword_")) and name.split("_", 2)[2] in terms:
            start[name] = 0.0
    item_fit = create_weight_fit(model, features, items, ["nondecision_time"])
    return model.with_parameters(item_fit.estimate_parameters(start))


def ablate_priming(data_directory):
    """Yield the scores on Table 4 and the look-alike effects after each single change, with nothing refitted."""
    simulations = Simulations([name for name in SIMULATIONS if name != "3A"])
    embeddings = scm.train_embeddings(data_directory / "characters/corpus.txt")
    lexicon = load_lexicon()
    words = [
        word for word in lexicon.words[lexicon.get_length_slice(7)][:2000] if sum(map(word[1:-1].count, "aei")) > 1
    ]
    variants = {
        "As shipped": {},
        "`prime_rate: 1`": {"prime_rate": 1},
        "`min_competitor_zipf: 0`": {"min_competitor_zipf": 0},
        "`letter_similarity: none`": {"letter_similarity": "none"},
        "`letter_similarity`: learned embeddings": {"letter_similarity": embeddings},
    }
    for name, settings in variants.items():
        model = build_model("priming", **settings)
        effects = simulations.predict_effects(model, None)
        observed = simulations.rows["human"]
        mean_rts = []
        for digits in ("aei", "431", "627"):
            primes = [word[0] + word[1:-1].translate(str.maketrans("aei", digits)) + word[-1] for word in words]
            trials = pd.DataFrame({"target": words, "prime": primes, "soa": 50, "lexicality": "word"})
            mean_rts.append(model.predict(trials, Task(), None).latency.mean())
        rmse = np.sqrt(np.mean((effects - observed) ** 2))
        yield (
            name,
            f"{np.corrcoef(effects, observed)[0, 1]:.3f}",
            f"{rmse:.1f}",
            f"{mean_rts[2] - mean_rts[1]:z.0f}",
            f"{mean_rts[1] - mean_rts[0]:.0f}",
        )


def predict_other_studies(data_directory):
    """Yield observed and predicted results. `held-out` items are the half that tools/fit_scm_rt.py does not use."""

    def read_trials(name):
        trials = pd.read_csv(data_directory / name, keep_default_na=False, na_values="")
        return trials.query("included == 1") if "included" in trials else trials

    def select_held_out(trials, column):
        return trials[[zlib.crc32(string.lower().encode()) % 2 == 1 for string in trials[column]]]

    def format_values(values):
        return ", ".join(f"{value:z.0f}" for value in np.ravel(values))

    angele = read_trials("priming/angele_exp1.csv")
    labels = ["target", "prime", "condition", "lexicality", "prime_duration"]
    effects = scm.simulate(angele[labels].drop_duplicates(), model="scm_rt").priming["effect"]
    held_out = select_held_out(angele, "target")
    sampled = scm.simulate(held_out[labels].drop_duplicates(), model="scm_rt", participants=2000).responses
    people, model = (trials.query("correct == 1 and 250 <= rt <= 1800") for trials in (angele, sampled))
    means = people.pivot_table("rt", ["lexicality", "prime_duration"], "condition").loc[["word", "nonword"]]
    yield (
        "Identity priming: words at 33 and 50 ms, nonwords",
        format_values(means["unrelated"] - means["identity"]),
        format_values(effects),
    )
    for lexicality in ("word", "nonword"):
        times = (
            trials["rt"][trials["lexicality"] == lexicality] for trials in (select_held_out(people, "target"), model)
        )
        yield (
            f"Quantiles .1, .5, .9, held-out {lexicality}s",
            *(format_values(rt.quantile([0.1, 0.5, 0.9])) for rt in times),
        )

    trials = select_held_out(read_trials("lexical-decision/transposed_nonwords.csv"), "base_word").query(
        "condition != 'word' and 250 <= rt <= 3000"
    )
    people = trials.assign(rt=trials["rt"].where(trials["correct"] == 1), accuracy=trials["correct"])
    model = scm.simulate(trials[["target", "condition", "lexicality"]].drop_duplicates(), model="scm_rt").trials
    means = [table.groupby("condition")[["rt", "accuracy"]].mean().loc[["TL", "RL"]] for table in (people, model)]
    yield "Transposed and replaced nonwords, held out: ms", *(format_values(table["rt"]) for table in means)
    yield "… percent errors", *(format_values(100 - 100 * table["accuracy"]) for table in means)


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    print_markdown(
        ("Without", "Word time", "Word accuracy", "Nonword time", "Nonword accuracy"), ablate_item_terms(directory)
    )
    print_markdown(
        ("Variant", "Table 4, r", "RMSE, ms", "m4t3r14l over m6t2r76l, ms", "material over m4t3r14l, ms"),
        ablate_priming(directory),
    )
    print_markdown(("Result", "People", "scm_rt"), predict_other_studies(directory))
