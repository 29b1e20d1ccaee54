"""Synthetic same/different experiments with known effects, for the example file, the tests and the benchmark.

`python -m scm.analysis.correlate.synthetic > stimuli/synthetic_same_different.csv` writes the example.
"""

import sys

import numpy as np
import pandas as pd

from scm.embeddings.results import compute_cosines
from scm.io.csv_text import format_csv
from scm.letters.pairs import Pairs
from scm.letters.shapes import compute_shape_overlap
from scm.observations.pairs import PAPER_CHARACTERS

PAPER_PAIRS = Pairs.from_characters(sorted(PAPER_CHARACTERS))

_MEAN_MS = 507  # from Schubert et al. (2020)
_ERROR_RATE = 0.067  # from Schubert et al. (2020)
_SPEED_SD = 0.12  # of the logarithms of participants' mean times
_LAPSE_RATE = 0.01
_DIMENSIONS = 20


def simulate_same_different(
    pairs: Pairs, effect: np.ndarray, participant_count: int, seed: int, *, repeats: int = 17, noise: float = 0.15
) -> pd.DataFrame:
    """Simulate trials: each participant sees each pair once, and each character with itself `repeats` times.

    A pair's time is the participant's mean times `1 + effect`, plus skewed noise with the relative SD `noise`.
    Errors occur at _ERROR_RATE, and lapses, which double the time, at _LAPSE_RATE.
    """
    rng = np.random.default_rng(seed)
    same_indices = np.repeat(np.arange(len(pairs.characters)), repeats)
    first = np.append(pairs.first, same_indices)
    second = np.append(pairs.second, same_indices)
    shape = (participant_count, len(first))

    participant_means = _MEAN_MS * rng.lognormal(0, _SPEED_SD, (participant_count, 1))
    skewed_noise = (rng.standard_normal(shape) + rng.standard_exponential(shape) - 1) / np.sqrt(2)
    effect_by_trial = np.append(effect, np.zeros(len(same_indices)))
    rt = participant_means * (1 + effect_by_trial + noise * skewed_noise)
    rt *= np.where(rng.random(shape) < _LAPSE_RATE, 2, 1)
    is_swapped = rng.random(shape) < 0.5
    labels = np.array(pairs.characters)
    columns = {
        "participant": np.arange(1, participant_count + 1).repeat(len(first)),
        "char1": labels[np.where(is_swapped, second, first)],
        "char2": labels[np.where(is_swapped, first, second)],
        "rt": rt.round().astype(int),
        "correct": (rng.random(shape) > _ERROR_RATE).astype(int),
    }
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def generate_model_grid(characters: list[str], model_count: int, run_count: int, seed: int) -> np.ndarray:
    """Return a matrix for each run of each model. Runs correlate more within a model than between models."""
    rng = np.random.default_rng(seed)
    shape = (len(characters), _DIMENSIONS)
    shared_vectors = rng.normal(0, 1, shape)
    model_deviations = rng.normal(0, 0.5, (model_count, 1, *shape))
    run_deviations = rng.normal(0, 0.3, (model_count, run_count, *shape))
    vectors = shared_vectors + model_deviations + run_deviations
    return compute_cosines(vectors.reshape(-1, *shape))


def generate_example() -> pd.DataFrame:
    """Simulate 12 participants with effects of shape overlap and of same category (letter or digit)."""
    is_digit = np.char.isdigit(PAPER_PAIRS.characters)
    is_same_category = is_digit[PAPER_PAIRS.first] == is_digit[PAPER_PAIRS.second]
    effect = 0.2 * compute_shape_overlap().get_values(PAPER_PAIRS) + 0.04 * is_same_category
    return simulate_same_different(PAPER_PAIRS, effect - effect.mean(), participant_count=12, seed=1, repeats=2)


if __name__ == "__main__":
    sys.stdout.buffer.write(format_csv(generate_example()))
