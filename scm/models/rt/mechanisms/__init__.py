"""The mechanisms of `scm_rt`. To add one, subclass `Mechanism` and list the class in `MECHANISMS`."""

from scm.models.rt.mechanisms.access import NetworkAccess, SharedLetterPriming
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.mechanisms.decision import DecisionPriming, LengthScaling
from scm.models.rt.mechanisms.morphology import StemPriming
from scm.models.rt.mechanisms.same_different import ReferenceMatch
from scm.models.rt.mechanisms.target import LexicalEvidence, TargetEncoding, TranspositionEvidence, WordDriftOffset

# In order of application: each receives the `DecisionInput` that those before it produced.
MECHANISMS: tuple[type[Mechanism], ...] = (
    NetworkAccess,
    StemPriming,
    SharedLetterPriming,
    LengthScaling,
    DecisionPriming,
    LexicalEvidence,
    WordDriftOffset,
    TranspositionEvidence,
    ReferenceMatch,
    TargetEncoding,
)
