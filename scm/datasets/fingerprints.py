"""Recognition of the data that models were fitted to or developed on, in a user's file.

Those data may not be redistributed, so the package holds only a fingerprint of each: a bitmap with one bit set for
each (stimulus, value) record. About 3% of arbitrary records also match, so a stimulus's value cannot be read back.
tools/build_fingerprints.py writes the bitmaps.
"""

import unicodedata
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import bdtrc

FINGERPRINTS_PATH = Path(__file__).with_name("fingerprints.npz")  # keys are DATA_NAME or DATA_NAME.VARIANT

_BITS_PER_RECORD = 32  # the reciprocal of the false-positive rate
_DECOY_OFFSETS = (*range(-10, -2), *range(3, 11))  # ms
_CHANCE_MARGIN = 2  # times are not uniform at 1 ms resolution, so the decoys may underestimate the chance rate
_MAX_PARTIAL_MATCH_P = 1e-6
_MAX_COMPLETE_MATCH_P = 0.02  # a file of two effects cannot reach _MAX_PARTIAL_MATCH_P


class Records:
    """(stimulus, value) pairs, independent of letter case, row order and decimals beyond 1 ms."""

    def __init__(self, stimuli: pd.Series, values: pd.Series) -> None:
        records = pd.DataFrame({"stimulus": stimuli.to_numpy(), "value": np.floor(values.to_numpy(float) + 0.5)})
        records = records.dropna().drop_duplicates()
        codes, unique_stimuli = pd.factorize(records["stimulus"])
        self._stimulus_hashes = np.array([_hash_stimulus(str(text)) for text in unique_stimuli], np.uint64)[codes]
        self._values = records["value"].to_numpy().astype(np.int64)

    def build_fingerprint(self) -> np.ndarray:
        """Return the packed bitmap of the records."""
        bits = np.zeros(_BITS_PER_RECORD * len(self._values), bool)
        bits[self._compute_bit_indices(len(bits), offset=0)] = True
        return np.packbits(bits)

    def matches_fingerprint(self, fingerprint: np.ndarray) -> bool:
        """Return whether more records are in `fingerprint` than an independent study of the same stimuli would have.

        The chance rate is measured with decoys: the same stimuli, with values a few ms away.
        """
        record_count = len(self._values)
        if record_count < 2:
            return False
        bits = np.unpackbits(fingerprint)
        match_count = int(bits[self._compute_bit_indices(len(bits), offset=0)].sum())
        decoy_rate = np.mean([bits[self._compute_bit_indices(len(bits), offset)] for offset in _DECOY_OFFSETS])
        decoy_rate = max(float(decoy_rate), 1 / _BITS_PER_RECORD)
        if match_count == record_count and decoy_rate**record_count < _MAX_COMPLETE_MATCH_P:
            return True
        chance_rate = min(_CHANCE_MARGIN * decoy_rate, (1 + decoy_rate) / 2)
        return bool(bdtrc(match_count - 1, record_count, chance_rate) < _MAX_PARTIAL_MATCH_P)

    def _compute_bit_indices(self, bit_count: int, offset: int) -> np.ndarray:
        """Hash each record, with `offset` added to its value, by the SplitMix64 generator (Steele et al., 2014)."""
        hashes = self._stimulus_hashes + (self._values + offset).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        hashes = (hashes ^ (hashes >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        hashes = (hashes ^ (hashes >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return (hashes ^ (hashes >> np.uint64(31))) % np.uint64(bit_count)


def identify_known_data(records: Records) -> frozenset[str]:
    """Return the names of the fingerprinted data sets of which `records` contain a part."""
    return frozenset(
        key.partition(".")[0]
        for key, fingerprint in _load_fingerprints().items()
        if records.matches_fingerprint(fingerprint)
    )


@cache
def _load_fingerprints() -> dict[str, np.ndarray]:
    with np.load(FINGERPRINTS_PATH) as archive:
        return dict(archive)


def _hash_stimulus(stimulus: str) -> int:
    """Hash only the letters and digits, so that accents, apostrophes and separators may be written in any way."""
    characters = filter(str.isalnum, unicodedata.normalize("NFKD", stimulus.casefold()))
    return int.from_bytes(blake2b("".join(characters).encode(), digest_size=8).digest())
