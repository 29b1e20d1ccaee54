"""Negative sampling: draw characters from the noise distribution, excluding the context character."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from scm.jit import jit_function

_GUIDE_BITS = 13  # at least; a guide cell then seldom spans two characters


class Sampler(NamedTuple):
    """Inverse transform sampling in 32-bit fixed point, with a guide table (Chen & Asau, 1974)."""

    edges: np.ndarray  # character c has the quantiles from edges[c] to edges[c + 1]
    guide: np.ndarray  # the character at quantile `index << guide_shift`
    guide_shift: uint64
    seed: uint64


def create_sampler(noise_distribution: np.ndarray, rng: np.random.Generator) -> Sampler:
    """Build the tables for `noise_distribution`, and draw the sampler's seed from `rng`."""
    edges = np.rint(np.append(0, np.cumsum(noise_distribution)) * 2**32).astype(uint64)
    guide_shift = 32 - max(_GUIDE_BITS, len(noise_distribution).bit_length() + 3)
    guide = np.searchsorted(edges, np.arange(0, 2**32, 2**guide_shift, dtype=uint64), side="right") - 1
    return Sampler(edges, guide.astype(np.uint16), uint64(guide_shift), rng.integers(2**64, dtype=uint64))


@jit_function
def draw_negative(sampler: Sampler, context: int, draw_index: int) -> uint64:
    """Return negative `draw_index` of the run. Skipping the interval of `context` equals rejection sampling."""
    state = sampler.seed + uint64(draw_index) * uint64(0x9E3779B97F4A7C15)  # SplitMix64
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    edges = sampler.edges
    context_width = edges[context + 1] - edges[context]
    quantile = (state >> uint64(32)) * (uint64(2**32) - context_width) >> uint64(32)
    quantile += context_width * uint64(quantile >= edges[context])
    character = uint64(sampler.guide[quantile >> sampler.guide_shift])
    while quantile >= edges[character + uint64(1)]:
        character += uint64(1)
    return character
