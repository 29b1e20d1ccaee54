"""The fitted parameter values that `scm_rt` ships with, which tools/fit_scm_rt.py writes."""

import json
from pathlib import Path
from typing import TypedDict


class Fits(TypedDict):
    """The contents of fits.json: parameter values by name."""

    shared: dict[str, float]
    languages: dict[str, dict[str, float]]
    populations: dict[str, dict[str, float]]


FITS_PATH = Path(__file__).with_name("fits.json")
FITS: Fits = json.loads(FITS_PATH.read_bytes())
DEFAULT_LANGUAGE = "en"
DEFAULT_POPULATION = "priming"
DEFAULT_VALUES = FITS["shared"] | FITS["languages"][DEFAULT_LANGUAGE] | FITS["populations"][DEFAULT_POPULATION]
