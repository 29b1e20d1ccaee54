"""The choice of the scale between a model's unit and the observed one."""

from scm.models.base import Model
from scm.stats.scale import ScaleKind

_MS_EFFECT_UNITS = ("ms", "cycles")  # a cycle is a millisecond of the prime's duration, as in Davis (2010)


def select_scale(model: Model, measure: str) -> ScaleKind:
    """Select the scale with the fewest free parameters that converts `model`'s values to `measure`."""
    if measure == "accuracy" or (measure == "effect" and model.unit in _MS_EFFECT_UNITS):
        return "none"
    if measure == "rt" and model.unit == "ms":
        return "none" if "rt" in model.measures else "offset"
    return "linear"
