"""The published decision stage: a deterministic race between opposing Yes and No channels."""

from typing import NamedTuple

from scm.jit import jit_inline
from scm.models.spatial.parameters import Constants

RESPONSES = ("timeout", "yes", "no")
UNDECIDED, YES, NO = range(len(RESPONSES))


class Channels(NamedTuple):
    """The activities of the two decision channels."""

    yes: float
    no: float


@jit_inline
def update_channels(
    p: Constants, channels: Channels, word_total: float, is_identified: bool, max_letter_activity: float
) -> Channels:
    """Advance the channels by one cycle (Equations 37-40). `word_total` is the summed positive word activity."""
    yes, no = channels
    yes_input = p.y_global * word_total + (p.y_id if is_identified else 0.0)
    no_input = p.n_letter * max_letter_activity
    return Channels(
        yes + p.dt * (1 - yes) * yes_input - (1 + yes) * p.lambda_ * max(no, 0.0),
        no + p.dt * (1 - no) * no_input - (1 + no) * p.lambda_ * max(yes, 0.0),
    )


@jit_inline
def get_response(p: Constants, channels: Channels) -> int:
    """Return `YES` or `NO` for the channel that exceeds the threshold, or else `UNDECIDED`."""
    if max(channels.yes, channels.no) <= p.decision_threshold:
        return UNDECIDED
    return YES if channels.yes >= channels.no else NO
