"""The unit of reaction times, and their conversion to ms."""

import re
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.remedies import format_setting

TimeUnit: TypeAlias = Literal["ms", "s", "speed", "log"]

_DESCRIPTIONS = {"ms": "ms", "s": "seconds", "speed": "1000/RT, converted to ms", "log": "ln of ms, converted to ms"}
_SECONDS_HEADER = re.compile(r".+\.rt|.*[\W_](s|sec|secs|seconds)\W?", re.IGNORECASE)  # PsychoPy's are NAME.rt
_MAX_MEDIAN_SECONDS = 30  # a median below this is not in ms
_MAX_CERTAIN_SECONDS = 1  # a larger median is also typical of 1000/RT, or of a logarithm
_MEDIAN_RANGES_MS = {"trials": (150, 20_000), "means": (50, 20_000)}  # means may be another model's latencies
_MEDIAN_LOG_RANGE = (5.5, 7.5)
_MIN_NEGATIVE_FRACTION = 0.25  # above it, negative means are z scores, not missing-value codes


class Times(NamedTuple):
    """Reaction times in ms, the factor that each was multiplied by (NaN for a transform), and each one's unit."""

    milliseconds: pd.Series
    factors: np.ndarray
    descriptions: np.ndarray


def is_standardized(means: pd.Series) -> bool:
    """Return whether `means` are z scores, which have no unit."""
    return bool((means < 0).sum() > _MIN_NEGATIVE_FRACTION * means.count())


def convert_times(values: pd.Series, sessions: np.ndarray | None, unit: TimeUnit | None) -> Times:
    """Convert `values` to ms. Without `unit`, each session's are in seconds if their median is too small for ms.

    `sessions` is None for means. A negative value, which marks an error or a missing time, keeps its sign.
    """
    if unit in ("speed", "log"):
        magnitudes = values.abs().where(values != 0)
        milliseconds = 1000 / magnitudes if unit == "speed" else np.exp(magnitudes.clip(upper=20))
        return Times(milliseconds, np.full(len(values), np.nan), np.full(len(values), _DESCRIPTIONS[unit], object))
    if sessions is None and is_standardized(values):
        return Times(values, np.ones(len(values)), np.full(len(values), "z scores", object))
    is_seconds = np.full(len(values), unit == "s")
    if unit is None:
        positive_values = values.where(values > 0)
        keys = np.zeros(len(values)) if sessions is None else sessions
        is_small = positive_values.groupby(keys).transform("median") < _MAX_MEDIAN_SECONDS
        has_fractions = (positive_values % 1).groupby(keys).transform("max") > 0
        is_seconds = (is_small & has_fractions).to_numpy()
    factors = np.where(is_seconds, 1000, 1)
    descriptions = np.where(is_seconds, _DESCRIPTIONS["s"], _DESCRIPTIONS["ms"]).astype(object)
    return Times((values * factors).round(9), factors, descriptions)  # 0.507 s is exactly 507 ms at a cut-off


def check_signs(values: pd.Series, source: str) -> None:
    """Raise InputError if too many single times are negative for the sign to mark errors."""
    if (values < 0).sum() > 0.75 * (values > 0).sum():
        raise InputError(
            f"{source}: too many times are negative ({(values < 0).sum():,} values of rt) for the sign to mark "
            f"errors. Give {format_setting('rt_unit', 'speed')} if they are -1000/RT, or else the raw times."
        )


def check_inferred_unit(values: pd.Series, times: Times, kind: str, source: str, column: str) -> None:
    """Raise InputError unless the inferred unit gives lexical decision times, and no other unit does as well."""
    if is_standardized(values) and (values > 0).any():
        return
    seconds = values[(times.factors == 1000) & (values > 0)]
    if len(seconds) and seconds.median() >= _MAX_CERTAIN_SECONDS and not _SECONDS_HEADER.fullmatch(column):
        settings = {
            "speed": f"{format_setting('rt_unit', 'speed')} if they are 1000/RT",
            "log": f"{format_setting('rt_unit', 'log')} if they are natural logarithms of ms",
            "s": f"{format_setting('rt_unit', 's')} if they are seconds",
        }
        likeliest = settings.pop(_guess_unit(seconds))
        raise InputError(
            f"{source}: the median of '{column}' is {seconds.median():.3g}, which does not show its unit. "
            f"Give {likeliest}. Otherwise give {', or '.join(settings.values())}."
        )
    median = times.milliseconds[values > 0].median()
    min_median, max_median = _MEDIAN_RANGES_MS[kind]
    if (values < 0).all() or median < min_median or median > max_median:
        raise InputError(
            f"{source}: the median of '{column}' is {values.median():g}, which is no usual reaction time in ms or in "
            f"seconds. Name the column of times with {format_setting('columns', {'rt': 'NAME'})}, or give its unit "
            f"(ms, s, speed or log) with {format_setting('rt_unit', 'UNIT')}."
        )


def _guess_unit(values: pd.Series) -> TimeUnit:
    """Return the likeliest unit of `values`, which an error message suggests first.

    Times have a long right tail, and their reciprocals do not.
    """
    if _MEDIAN_LOG_RANGE[0] < values.median() < _MEDIAN_LOG_RANGE[1] and values.std() < 0.5:
        return "log"
    return "s" if values.mean() - values.median() > 0.15 * values.std() else "speed"
