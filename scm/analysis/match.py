"""`scm match` as a Python call."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scm.analysis.plottable_table import PlottableTable
from scm.analysis.strings import (
    append_results,
    build_argument_table,
    extract_strings,
    read_string_table,
    reject_file_settings,
)
from scm.columns.strings import check_rows
from scm.errors import InputError, format_suggestion
from scm.io.display import draw_figure
from scm.io.tables import TableSource
from scm.lexicon.words import is_letters, normalize_string
from scm.models.match_schemes import SCHEMES, compute_matches
from scm.models.spatial.coding import NO_PHASE, NO_RECEIVER, build_closeness_table
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.presets import resolve_parameters
from scm.remedies import format_setting

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def match(
    prime: str | None = None,
    target: str | None = None,
    *,
    pairs: TableSource | None = None,
    schemes: str | Iterable[str] = "all",
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> PlottableTable:
    """Compute how well primes match targets, under spatial coding and its rivals.

    Parameters
    ----------
    prime, target
        One pair of strings.
    pairs
        A file or DataFrame of pairs instead.
    schemes
        The names of the coding schemes, or "all".
    columns, sheet
        The column of `pairs` for "prime" and for "target", and the sheet of a workbook.
    parameters
        Values that replace the defaults of the Spatial Coding Model.

    Returns
    -------
    pandas.DataFrame
        A column of match values for each scheme. It has `save`, and for one pair `plot`.

    Examples
    --------
    >>> values = scm.match("jugde", "judge", schemes=["spatial", "absolute"])
    """
    scheme_names = _resolve_scheme_names(schemes)
    model_parameters = resolve_parameters("scm", (parameters or {}, format_setting("parameters")))
    if pairs is not None and prime is None and target is None:
        table = read_string_table(pairs, columns or {}, sheet)
    elif pairs is None and isinstance(prime, str) and isinstance(target, str):
        reject_file_settings(columns=columns, sheet=sheet)
        table = build_argument_table(prime=[prime], target=[target])
    else:
        raise InputError(f"Give a prime and a target, or give {format_setting('pairs')}.")
    primes = extract_strings(table, "prime", columns or {})
    targets = extract_strings(table, "target", columns or {})
    check_rows(table, None, list(map(is_letters, targets)), "has a target that is not letters alone")

    is_unprimed = np.array(primes) == ""
    primes = [string or "#" for string in primes]  # a placeholder, whose values are masked below
    values = pd.DataFrame({name: compute_matches(name, primes, targets, model_parameters) for name in scheme_names})
    settings = {"parameters": model_parameters.to_dict(), "columns": dict(columns or {}), "sheet": sheet}
    inputs = [Path(pairs)] if isinstance(pairs, str | Path) else []
    results = append_results(table, values.mask(pd.Series(is_unprimed), axis=0))
    draw = partial(_draw_superposition, prime, target, model_parameters) if prime and target else None
    return PlottableTable.from_frame(results, "match", settings, inputs).attach_figure(draw)


def _draw_superposition(prime: str, target: str, parameters: Parameters) -> "Figure":
    letters, phase = compute_alignment(prime, target, parameters)
    return draw_figure("scm.report.match_figure:plot_superposition", prime, letters, phase, parameters)


def _resolve_scheme_names(schemes: str | Iterable[str]) -> list[str]:
    names = [name.lower().replace("-", "_") for name in ([schemes] if isinstance(schemes, str) else schemes)]
    for name in names:
        if name not in (*SCHEMES, "all"):
            raise InputError(f"There is no scheme '{name}'. {format_suggestion(name, [*SCHEMES, 'all'])}")
    return list(SCHEMES if "all" in names or not names else dict.fromkeys(names))


def compute_alignment(prime: str, target: str, parameters: Parameters) -> tuple[pd.DataFrame, int | None]:
    """Return each target letter's position in the prime and its receiver signal, and the resonating phase if any."""
    prime = normalize_string(prime)
    target = normalize_string(target)
    matches = compute_spatial_matches([prime], [target], parameters)
    phase = int(matches.phase[0])
    prime_indices = matches.receivers[0].astype(int)
    is_matched = prime_indices != NO_RECEIVER
    offsets = prime_indices - np.arange(len(target))
    closeness = build_closeness_table(parameters.to_constants(), 0)[len(prime)]
    letters = pd.DataFrame(
        {
            "letter": list(target),
            "in_target": np.arange(1, len(target) + 1),
            "in_prime": pd.Series(prime_indices + 1, dtype="Int64").where(is_matched),
            "offset": pd.Series(offsets, dtype="Int64").where(is_matched),
            "signal": closeness[np.where(is_matched, np.abs(offsets - phase), -1)],
        }
    )
    return letters, None if phase == NO_PHASE else phase
