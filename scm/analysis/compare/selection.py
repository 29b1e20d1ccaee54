"""Select the models that `compare` scores on a data set."""

from collections.abc import Sequence

from scm.datasets.base import Dataset, get_model_measure
from scm.evaluation.cross_validation import describe_measures
from scm.models.registry import MODELS, get_model_class, normalize_model_name

ALL_MODELS = "all"
MAX_VARIANT_STIMULI = 10_000  # each variant requires a full simulation


def select_models(requested: Sequence[str], dataset: Dataset) -> tuple[list[str], dict[str, str]]:
    """Return the names of the selected models, and the reason for each omitted model."""
    is_all = ALL_MODELS in map(str.lower, requested)
    names = [normalize_model_name(name) for name in requested if name.lower() != ALL_MODELS]
    measures = {get_model_measure(outcome.measure) for outcome in dataset.outcomes}
    selected, omitted = [], {}
    for name in dict.fromkeys(names if names and not is_all else MODELS):
        model_class = get_model_class(name)
        if dataset.task.name not in model_class.tasks:
            omitted[name] = f"cannot do the task {dataset.task.name}"
        elif measures.isdisjoint(model_class.measures):
            omitted[name] = describe_measures(model_class)
        elif not requested and MODELS[name].preset and dataset.stimulus_count > MAX_VARIANT_STIMULI:
            omitted[name] = f"a variant, which runs on over {MAX_VARIANT_STIMULI:,} stimuli only if named"
        else:
            selected.append(name)
    return selected, omitted
