"""Select, create and score the models of `compare` on a collection of studies."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from scm.datasets.base import Dataset
from scm.datasets.collection import Collection, Study
from scm.evaluation.pooled import PooledScorer
from scm.evaluation.study_predictor import StudyPredictor
from scm.models.base import Model

ModelSelector = Callable[[Dataset], tuple[list[str], dict[str, str]]]  # selected names, and each omission's reason
ModelFactory = Callable[[str, Dataset], Model]  # by name, with the vocabulary of the data set


def list_pooled_datasets(collection: Collection) -> list[Dataset]:
    """List the studies' data sets as models are selected for them: by their effects and the collection's size."""
    stimulus_count = sum(study.dataset.stimulus_count for study in collection.studies)
    return [
        replace(study.dataset, outcomes=[study.outcome], stimulus_count=stimulus_count) for study in collection.studies
    ]


def score_collection(
    scorer: PooledScorer, select_models: ModelSelector, create_model: ModelFactory, jobs: int | None
) -> PooledScorer:
    """Add to `scorer` each selected model's predictions of the studies that it can do, and score them."""
    collection = scorer.collection
    studies_by_model: dict[str, list[Study]] = {}
    omissions: list[tuple[str, str]] = []
    for study, dataset in zip(collection.studies, list_pooled_datasets(collection), strict=True):
        names, reasons = select_models(dataset)
        for name in names:
            studies_by_model.setdefault(name, []).append(study)
        omissions += reasons.items()
    for name, reason in dict.fromkeys(omissions):
        scorer.add_omission(name, reason)
    for name, studies in studies_by_model.items():
        scorer.add_model(StudyPredictor(_create_default_models(name, studies, create_model), jobs))
    scorer.score_models()
    return scorer


def _create_default_models(name: str, studies: Sequence[Study], create_model: ModelFactory) -> dict[Study, Model]:
    """Create one model for each vocabulary of `studies`, and return each study's."""
    models_by_vocabulary: dict[str, Model] = {}
    models = {}
    for study in studies:
        vocabulary_key = repr(study.dataset.vocabulary)
        if vocabulary_key not in models_by_vocabulary:
            models_by_vocabulary[vocabulary_key] = create_model(name, study.dataset)
        models[study] = models_by_vocabulary[vocabulary_key]
    return models
