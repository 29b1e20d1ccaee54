"""`scm correlate` as a Python call."""

from collections.abc import Mapping

from threadpoolctl import threadpool_limits

from scm.analysis.correlate.characters.comparison import correlate_characters
from scm.analysis.correlate.results import CharacterResults, WordResults
from scm.analysis.correlate.settings import Settings
from scm.analysis.correlate.words.comparison import correlate_words
from scm.analysis.correlate.words.predictions import is_simulation
from scm.io.specs import collect_settings
from scm.io.tables import TableSource


def correlate(
    model: object,
    rts: TableSource,
    *,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[str, Mapping[str, object]] | None = None,
    min_rt: float | None = None,
    max_rt: float | None = None,
    outlier_sd: float | None = None,
    normalise: bool | None = None,
    characters: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    **other_settings: object,
) -> CharacterResults | WordResults:
    """Test a model against people's reaction times.

    Parameters
    ----------
    model
        For words, the result or directory of `scm.simulate`. For characters, a similarity matrix (a path or a
        DataFrame), a directory or a mapping of them, or the result or directory of `scm.train_embeddings`.
    rts
        The human data: a file, a directory with a file per participant, or a DataFrame.
    columns, codes
        The column that has a role, as in ``{"rt": "Time"}``, and the meanings of a role's cells.
    min_rt, max_rt
        The limits in ms outside which trials are left out. By default there are none.
    outlier_sd
        The distance from the participant's mean, in SDs, beyond which trials are left out. The default is 2.5,
        and 0 keeps all.
    normalise
        Whether to divide times by the participant's mean. The default is true for characters only.
    characters
        The characters whose pairs are used, or "paper". The default is all.
    seed, jobs
        The seed and the number of cores for resampling characters. The defaults are 1 and all cores.
    **other_settings
        Any other option of ``scm correlate``, such as `exclude`, `permutations` or `predictors`.

    Returns
    -------
    WordResults or CharacterResults
        Both have the tables `correlations`, `cleaning`, `reading` and `missing`. The first also has `items`,
        `conditions` and `effects`. Nothing is written until `save`.

    Examples
    --------
    >>> import pandas as pd, scm
    >>> times = pd.DataFrame({"target": ["house", "judge", "plank", "abbot"], "rt": [520, 560, 610, 680]})
    >>> scm.correlate(scm.simulate(stimuli=times), times).correlations["level"].tolist()
    ['item']
    """
    settings = Settings.parse(collect_settings(locals(), exclude=["model", "rts"]), "correlate")
    with threadpool_limits(1, "blas"):  # BLAS threads would contend with the worker threads
        if is_simulation(model):
            return correlate_words(model, rts, settings)
        return correlate_characters(model, rts, settings)
