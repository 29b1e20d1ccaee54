"""The network's readout in each cycle of the target, and the trial's termination."""

from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline
from scm.models.decision.race import UNDECIDED, Channels, get_response, update_channels
from scm.models.spatial.network import NO_WORD
from scm.models.spatial.parameters import Constants
from scm.models.spatial.word_level import Summary

RESPONSE, LATENCY, IDENTIFIED, IDENTIFIED_AT = range(4)  # the first columns of a row of outcomes


class Readout(NamedTuple):
    """The state of the decision after one cycle of the target."""

    channels: Channels
    response: int
    latency: float  # cycles since target onset
    identified: int  # the word that was last above `mu`
    identified_at: float  # the first cycle in which a word exceeded `mu`; 0 if none did


@jit_inline
def start_readout() -> Readout:
    """Return the readout at the onset of the target."""
    return Readout(Channels(0.0, 0.0), response=UNDECIDED, latency=0.0, identified=NO_WORD, identified_at=0.0)


@jit_inline
def update_readout(p: Constants, readout: Readout, words: Summary, max_letter_activity: float) -> Readout:
    """Advance the decision by one cycle.

    Under `interpolates_latency`, the latency of a response is the time within the cycle at which its channel crossed
    the threshold.
    """
    is_identified = words.identified != NO_WORD
    latency = readout.latency + 1
    channels = update_channels(p, readout.channels, words.total, is_identified, max_letter_activity)
    response = get_response(p, channels)
    identified_at = readout.identified_at or (latency if is_identified else 0.0)
    if response and p.interpolates_latency:
        previous = max(readout.channels.yes, readout.channels.no)
        current = max(channels.yes, channels.no)
        latency -= (current - p.decision_threshold) / (current - previous)
    identified = words.identified if is_identified else readout.identified
    return Readout(channels, response, latency, identified, identified_at)


@jit_inline
def store_readout(readout: Readout, row: np.ndarray) -> None:
    """Write `readout` to the first columns of a row of outcomes."""
    row[RESPONSE] = readout.response
    row[LATENCY] = readout.latency
    row[IDENTIFIED] = readout.identified
    row[IDENTIFIED_AT] = readout.identified_at
