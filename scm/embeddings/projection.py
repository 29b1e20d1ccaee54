"""Project a similarity matrix onto two dimensions."""

import logging
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.remedies import format_setting

log = logging.getLogger(__name__)

_UMAP_NEIGHBOUR_COUNT = 15  # UMAP's default
_UMAP_MIN_DISTANCE = 0.8  # keeps the labels from overlapping
_UMAP_MIN_CHARACTERS = 4


def require_umap() -> None:
    """Raise InputError unless the optional package umap-learn is installed."""
    if not find_spec("umap"):
        raise InputError(f"{format_setting('umap')} needs umap-learn: install scm with its [umap] extra.")


def project_similarity(similarity: pd.DataFrame, umap: bool = False) -> pd.DataFrame:
    """Return coordinates for each character with a vector, by classical scaling or by UMAP as in the paper."""
    characters = similarity.index[~np.isnan(np.diag(similarity))]
    cosines = similarity.loc[characters, characters].to_numpy()
    if umap and len(characters) < _UMAP_MIN_CHARACTERS:
        log.warning("UMAP needs at least %d characters, so the map uses classical scaling.", _UMAP_MIN_CHARACTERS)
        umap = False
    method = "UMAP" if umap else "Classical scaling"
    coordinates = _compute_umap(cosines) if umap else _compute_classical_scaling(cosines)
    return pd.DataFrame(coordinates, characters, [f"{method}, dimension {number}" for number in (1, 2)])


def _compute_classical_scaling(cosines: np.ndarray) -> np.ndarray:
    """Return the first two principal components of the unit vectors."""
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    eigenvalues, eigenvectors = np.linalg.eigh(centred)
    return (eigenvectors * np.sqrt(eigenvalues.clip(0)))[:, [-1, -2]]


def _compute_umap(cosines: np.ndarray) -> np.ndarray:
    require_umap()
    with warnings.catch_warnings(action="ignore"):  # they concern unused UMAP features
        from umap import UMAP

        reducer = UMAP(
            min(_UMAP_NEIGHBOUR_COUNT, len(cosines) - 1),
            metric="precomputed",
            min_dist=_UMAP_MIN_DISTANCE,
            random_state=0,
        )
        return reducer.fit_transform(1 - cosines)
