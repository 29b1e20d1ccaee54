"""The network's equations, one function each, numbered as in Davis (2010).

Throughout the package, `p` holds the parameters. A formula names the arguments and the fields of `p`, and [x]+ is
max(x, 0).
"""

import numpy as np

from scm.jit import jit_inline
from scm.models.spatial.font import FEATURE_COUNT
from scm.models.spatial.parameters import Constants

_BLANK_CHANNEL_INPUT = 0.001
TOLERANCE = 1e-9
# Of `davis2010`, in log10 occurrences per million.
MAX_LOG_FREQUENCY = 4.73
LOG_FREQUENCY_RANGE = 5.36


def compute_resting_activities(p: Constants, per_million: np.ndarray) -> np.ndarray:
    """Compute each word's resting activity from its frequency (Equation 17).

    rest = freq_scale * (log10(per_million) - MaxF) / (MaxF - MinF). MaxF and MinF are those of `davis2010` for any
    vocabulary, so its most frequent word rests at 0 and its rarest at `-freq_scale`.
    """
    rest = p.freq_scale * (np.log10(per_million) - MAX_LOG_FREQUENCY) / LOG_FREQUENCY_RANGE
    return np.clip(rest, p.act_min, 0)


def compute_masking_weights(p: Constants, lengths: np.ndarray) -> np.ndarray:
    """Compute the masking field weight of each word length (Equation 28): 1 + (length - 4) * w_mf."""
    return 1 + (lengths - 4) * p.w_mf


def compute_feature_input(p: Constants, shared_feature_count: np.ndarray) -> np.ndarray:
    """Compute a letter node's input from the features (Equation 23).

    Each feature that the node shares with the displayed letter adds `alpha_fl`, and each other subtracts `gamma_fl`.
    """
    return p.alpha_fl * shared_feature_count - p.gamma_fl * (FEATURE_COUNT - shared_feature_count)


def compute_input_thresholds(p: Constants, rest: np.ndarray) -> np.ndarray:
    """Compute the input that each word needs to rise above zero: -freq_bias * rest.

    It is -inf if `dt` is so large that a step can overshoot zero without any input.
    """
    can_overshoot = p.dt * (p.freq_bias * p.freq_scale + p.decay_rate) > 1
    return np.full(len(rest), -np.inf) if can_overshoot else -p.freq_bias * rest


@jit_inline
def step_activity(p: Constants, dt: float, activity: float, net: float, decay_rate: float, rest: float) -> float:
    """Compute a node's activity after one step of length `dt` (Equations 18 and 19).

    The change is dt * (shunt * net - decay_rate * activity + freq_bias * rest). `net` is the node's summed input, and
    `shunt` the distance to the bound that `net` drives it towards. The result is clipped to [act_min, 1].
    """
    shunt = 1 - activity if net > 0 else activity - p.act_min
    activity += dt * (shunt * net - decay_rate * activity + p.freq_bias * rest)
    activity = activity if activity > p.act_min else p.act_min
    return activity if activity < 1.0 else 1.0


@jit_inline
def rectify_activity(activity: float) -> float:
    """Return [activity]+, the signal that a node sends."""
    return activity if activity > 0 else 0.0


@jit_inline
def compute_decay_rate(p: Constants, match: float) -> float:
    """Compute a node's decay rate, which is 0 if its `match` with the input exceeds `decay_cutoff` (Equation 20).

    A match that equals the cutoff decays, so that a cutoff of 1 gives the IA model.
    """
    return p.decay_rate if match < p.decay_cutoff + TOLERANCE else 0.0


@jit_inline
def compute_word_decay_rate(p: Constants, activity: float, match: float, cycle: int) -> float:
    """Compute a word's decay rate, `cycle` cycles after an onset (Equation 20).

    A word below zero always decays, at `decay_below_zero` times the rate. Others do not for `decay_delay` cycles.
    """
    active_rate = compute_decay_rate(p, match) if cycle >= p.decay_delay else 0.0
    return p.decay_below_zero * p.decay_rate if activity < 0 else active_rate


@jit_inline
def step_letter_activity(p: Constants, dt: float, activity: float, features: float, feedback: float) -> float:
    """Compute a letter node's activity after one step of length `dt` (Equations 22 and 24).

    Its net input is `features` (Equation 23) plus `feedback` (Equation 35). Its match is the fraction of features that
    it shares with the displayed letter.
    """
    match = (features + FEATURE_COUNT * p.gamma_fl) * (1 / (FEATURE_COUNT * (p.alpha_fl + p.gamma_fl)))
    return step_activity(p, dt, activity, features + feedback, compute_decay_rate(p, match), 0.0)


@jit_inline
def compute_word_match(p: Constants, length: int, receiver_signal: float, end_letters: float) -> float:
    """Compute the match of a word of `length` letters with the stimulus (Equations 11-16).

    match = (receiver_signal + end_letters) / (length + 2), or receiver_signal / length without end-letter marking.
    `receiver_signal` sums the winning receivers' signals, and `end_letters` those of the two end-letter banks.
    """
    return (receiver_signal + end_letters) / (length + 2) if p.end_letter_marking else receiver_signal / length


@jit_inline
def compute_excitation(p: Constants, length: int, match: float) -> float:
    """Compute a word's bottom-up excitation (the first term of Equation 25): alpha_lw * match ** power."""
    return scale_contrast(p, length, enhance_contrast(p, match))


@jit_inline
def scale_contrast(p: Constants, length: int, contrast: float) -> float:
    """Convert `contrast`, which is match ** power, to the excitation of a word of `length` letters."""
    return p.alpha_lw * (length if p.weight_per_letter else 1) * contrast


@jit_inline
def enhance_contrast(p: Constants, match: float) -> float:
    """Compute match ** power (Equation 25)."""
    if p.power == 2.5:  # the published exponents avoid the cost of `pow`
        return match * match * np.sqrt(match)
    return match if p.power == 1 else match**p.power


@jit_inline
def compute_inhibition(p: Constants, length: int, length_field: int, presented: float, matching: float) -> float:
    """Compute a word's bottom-up inhibition from mismatching letters and length (Equations 26, A2 and 34).

    inhibition = gamma_lw * (min(presented, length) - matching), plus `gamma_len` if the word's `length` differs from
    `length_field`, which is 0 during a blank. `presented` and `matching` count the stimulus's letters and those that
    the word shares (Equation 26), or sum their activities (Equation A2).
    """
    length_mismatch = p.gamma_len if length_field and length != length_field else 0.0
    return p.gamma_lw * (min(presented, float(length)) - matching) + length_mismatch


@jit_inline
def compute_lateral_input(p: Constants, activity: float, masking: float, word_sum: float) -> float:
    """Compute a word's input from the word level (Equations 27, 31 and 32).

    input = alpha_ww * [activity]+ - gamma_ww * word_sum / masking. `masking` is the word's masking field weight, and
    `word_sum` the sum over all words of that weight times [activity]+.
    """
    return p.alpha_ww * rectify_activity(activity) - p.gamma_ww * word_sum / masking


@jit_inline
def compute_feedback(p: Constants, activity: float, is_blank_channel: bool) -> float:
    """Compute the feedback to one letter from a word whose `activity` is above zero (Equations 36 and A3).

    It is alpha_wl * activity. Modulation divides it by the input to the channel, which leaves none where the channel
    holds a letter.
    """
    if not p.feedback_modulation:
        return p.alpha_wl * activity
    return p.alpha_wl * activity / _BLANK_CHANNEL_INPUT if is_blank_channel else 0.0
