"""The mechanisms of `scm_rt`. To add one, subclass `Mechanism` and list the class in `MECHANISMS`."""

from scm.models.rt.mechanisms.access import NetworkAccess, SharedLetterPriming
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.mechanisms.same_different import ReferenceMatch
from scm.models.rt.mechanisms.target import LexicalEvidence, TargetEncoding, TranspositionEvidence

# In order of application: each receives the `DecisionInput` that those before it produced.
MECHANISMS: tuple[type[Mechanism], ...] = (
    NetworkAccess,
    SharedLetterPriming,
    LexicalEvidence,
    TranspositionEvidence,
    ReferenceMatch,
    TargetEncoding,
)
