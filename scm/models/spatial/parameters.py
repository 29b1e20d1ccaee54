"""Every parameter, declared once: its default, its range and its description."""

from collections import namedtuple
from typing import TYPE_CHECKING, Self, TypeVar

from pydantic import Field, model_validator

from scm.io.specs import Spec

_MAX_VALUE = 1000

Number = TypeVar("Number", int, float)


def declare_number(
    default: Number,
    description: str,
    *,
    ge: float = 0,
    gt: float | None = None,
    le: float = _MAX_VALUE,
    alias: str | None = None,
) -> Number:
    """Declare a numeric parameter that is at least `ge` (or above `gt`, if given) and at most `le`."""
    inclusive_minimum = ge if gt is None else None
    return Field(default, description=description, ge=inclusive_minimum, gt=gt, le=le, alias=alias)


def _declare_switch(default: bool, description: str) -> bool:
    return Field(default, description=description)


class Parameters(Spec):
    """The parameters of the published model.

    The defaults are those of Table 3 and the text. "Inferred" ones are not in the paper.
    """

    sigma_0: float = declare_number(0.48, "Position uncertainty at length 0 (Eq. 3)")
    k_sigma: float = declare_number(0.24, "Its growth with each letter of the stimulus (Eq. 3)")
    receiver_cutoff: float = declare_number(0.02, "Weakest signal that wins a receiver (inferred)", le=1)
    position_invariance: bool = _declare_switch(True, "The resonating phase may be other than 0 (Eq. A1)")
    end_letter_marking: bool = _declare_switch(True, "First and last letters count again (Eq. 16)")

    freq_scale: float = declare_number(0.046, "Depth of the rarest word's resting activity (Eq. 17)", le=1)
    freq_bias: float = declare_number(1.8, "Drag on rarer words (Eq. 18)")
    act_min: float = declare_number(-0.2, "Lowest activity (Eq. 19)", ge=-1, le=0)
    decay_cutoff: float = declare_number(0.4, "Match up to which a node decays (Eq. 20)", le=1)
    decay_rate: float = declare_number(1.0, "Speed of decay (Eq. 20)")
    decay_delay: int = declare_number(3, "Cycles after an onset before active words decay (inferred)")
    decay_below_zero: float = declare_number(0.5, "Share of `decay_rate` for words below zero (inferred)", le=1)
    dt: float = declare_number(0.05, "Length of a cycle (Eq. 18)", gt=0, le=1)

    alpha_fl: float = declare_number(0.28, "Feature-letter excitation (Eq. 23)", gt=0)
    gamma_fl: float = declare_number(6.0, "Feature-letter inhibition (Eq. 23)")
    alpha_lw: float = declare_number(0.4, "Letter-word excitation (Eq. 25)")
    weight_per_letter: bool = _declare_switch(False, "`alpha_lw` is for each letter, not for the whole word")
    power: float = declare_number(2.5, "Contrast enhancement of the match (Eq. 25)", gt=0, le=100)
    gamma_lw: float = declare_number(0.04, "Mismatch inhibition (Eq. 26)")
    letter_word_inhibition: bool = _declare_switch(False, "Mismatch grows with letter activity (Eq. A2)")
    gamma_ww: float = declare_number(0.34, "Word-word inhibition (Eq. 27)")
    alpha_ww: float = declare_number(0.44, "A word's self-excitation (Eq. 27)")
    w_mf: float = declare_number(0.35, "Masking field weight per letter (Eq. 28)", le=10)
    gamma_len: float = declare_number(0.06, "Length mismatch inhibition (Eq. 34)")
    fixed_length: bool = _declare_switch(False, "Only words of the target's length take part")
    alpha_wl: float = declare_number(0.3, "Word-letter feedback (Eq. 36)")
    feedback_modulation: bool = _declare_switch(True, "Feedback acts in blank channels alone (Eq. A3)")

    mu: float = declare_number(0.68, "Activity at which a word is identified (Eq. 39)", gt=0, le=1)
    identification_waits: bool = _declare_switch(True, "No word is identified while one that fits better is active")
    y_global: float = declare_number(0.4, "Weight of total word activity for Yes (Eq. 39)")
    y_id: float = declare_number(1.0, "Weight of identification for Yes (Eq. 39)")
    n_letter: float = declare_number(0.36, "Weight of letter activity for No (Eq. 40; inferred)")
    lambda_: float = declare_number(0.003, "Inhibition between Yes and No (Eqs. 37, 38)", le=1, alias="lambda")
    decision_threshold: float = declare_number(0.8, "Activity at which Yes or No responds", gt=0, le=1)
    max_cycles: int = declare_number(1000, "Cycles from target onset to a timeout", ge=1, le=100_000)

    @model_validator(mode="after")
    def _check_resting_activity(self) -> Self:
        if self.freq_scale > -self.act_min:
            raise ValueError(
                "freq_scale must not exceed -act_min, or the resting activity of rare words is below act_min."
            )
        return self

    def to_constants(self) -> "Constants":
        """Convert to a named tuple, which compiled code can read."""
        values = {name: getattr(self, name, default) for name, default in _DEFAULT_CONSTANTS.items()}
        return Constants(**values)  # type: ignore[arg-type]


# The additional parameters of `scm_rt`, at the values that leave the published model unchanged.
_RT_DEFAULTS = {"min_competitor_zipf": -100.0, "prime_rate": 1.0, "interpolates_latency": False}
_DEFAULT_CONSTANTS = {name: field.default for name, field in Parameters.model_fields.items()} | _RT_DEFAULTS

if TYPE_CHECKING:

    class Constants(Parameters):
        """The fields of the named tuple below, declared for the type checker."""

        min_competitor_zipf: float
        prime_rate: float
        interpolates_latency: bool

else:
    Constants = namedtuple("Constants", _DEFAULT_CONSTANTS)  # the values in a form that Numba can read
