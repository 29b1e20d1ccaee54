"""The built-in data sets, by name."""

import hashlib
from collections.abc import Callable

import pandas as pd

from scm.datasets.base import Provenance, build_row_outcomes
from scm.datasets.conditions import ConditionDataset
from scm.datasets.form_priming import load_form_priming_design
from scm.datasets.table4 import Simulations
from scm.experiment.design import Design
from scm.io.csv_text import format_csv
from scm.lexicon.vocabulary import VocabularySpec
from scm.models.tasks import Task

_GENERATED_STIMULI_NOTE = "The stimuli are generated to the published criteria, and differ from the original stimuli."


def load_table4(vocabulary: VocabularySpec | None) -> ConditionDataset:
    simulations = Simulations()
    rows = simulations.rows[["simulation", "group", "condition"]].assign(effect=simulations.rows["human"] * 1.0)
    citation = "Davis (2010), Psychological Review, 117, 713-758, Table 4"
    return _build_dataset("table4", citation, rows, rows["simulation"], simulations.designs, vocabulary)


def load_form_priming(vocabulary: VocabularySpec | None) -> ConditionDataset:
    design = load_form_priming_design()
    rows = pd.DataFrame({"condition": list(design.spec.primes), "rank": range(1, len(design.spec.primes) + 1)})
    citation = "Adelman et al. (2014), Behavior Research Methods, 46, 1052-1067: 28 prime types, ranked"
    return _build_dataset("form-priming", citation, rows, rows["condition"], {"": design}, vocabulary)


def _build_dataset(
    name: str,
    citation: str,
    rows: pd.DataFrame,
    clusters: pd.Series,
    designs: dict[str, Design],
    vocabulary: VocabularySpec | None,
) -> ConditionDataset:
    checksum, rows = hashlib.sha256(format_csv(rows)).hexdigest(), rows.assign(lexicality="word")
    return ConditionDataset(
        provenance=Provenance(
            name, citation, checksum, identifier=name, notes=[_GENERATED_STIMULI_NOTE], known_data=frozenset({name})
        ),
        rows=rows,
        clusters=clusters,
        outcomes=build_row_outcomes("priming", rows, clusters),
        stimulus_count=sum(len(design.trials) for design in designs.values()),
        vocabulary=vocabulary,
        task=Task(),
        designs=designs,
    )


BUILTIN_DATASETS: dict[str, Callable[[VocabularySpec | None], ConditionDataset]] = {
    "table4": load_table4,
    "form-priming": load_form_priming,
}
