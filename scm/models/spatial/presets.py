"""The eleven models of Table 5, each as its differences from the defaults."""

from collections.abc import Mapping

from scm.models.spatial.parameters import Parameters

_IA_DECAY = {
    "decay_cutoff": 1,
    "decay_rate": 0.07,
    "freq_bias": 0.07,
    "decay_delay": 0,
    "decay_below_zero": 1,
}
_IA = _IA_DECAY | {
    "sigma_0": 0,
    "k_sigma": 0,
    "position_invariance": False,
    "end_letter_marking": False,
    "alpha_fl": 0.005,
    "gamma_fl": 0.15,
    "alpha_lw": 0.07,
    "weight_per_letter": True,
    "power": 1,
    "letter_word_inhibition": True,
    "gamma_ww": 0.21,
    "alpha_ww": 0.21,
    "w_mf": 0,
    "gamma_len": 0,
    "fixed_length": True,
    "feedback_modulation": False,
    "n_letter": 0,  # with y_global = 0, only identification determines the response
    "y_global": 0,
}

PRESETS: dict[str, Mapping[str, float]] = {
    "scm": {},
    "ia": _IA,
    "sigma_zero": {"sigma_0": 0, "k_sigma": 0},
    "sigma_fixed": {"sigma_0": 2, "k_sigma": 0},
    "no_position_invariance": {"position_invariance": False},
    "no_mismatch_inhibition": {"gamma_lw": 0},
    "no_end_letter_marking": {"end_letter_marking": False},
    "no_masking_field": {"w_mf": 0},
    "no_length_mismatch": {"gamma_len": 0},
    "ia_decay": _IA_DECAY,
    "no_top_down_feedback": {"alpha_wl": 0},
}


def resolve_parameters(model: str = "scm", *layers: tuple[Mapping[str, object], object]) -> Parameters:
    """Apply `layers` of (overrides, source name for error messages) to the preset `model`."""
    return Parameters.parse_layers(PRESETS[model], layers, model)
