"""What a command knows of the study whose data it reads."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from scm.lexicon.words import Lexicon, normalize_string


@dataclass(frozen=True)
class StudyContext:
    """The facts against which human data are read and checked. The defaults suit data without an experiment."""

    lexicon: Lexicon | None = None  # confirms lexicality; None selects a built-in vocabulary by the targets
    normalize: Callable[[str], str] = normalize_string  # gives a stimulus in the vocabulary's spelling
    aliases: Mapping[str, str] = field(default_factory=dict)  # a header for a role, which may be a new label role
    known_targets: Collection[str] = ()  # these are stimuli even if they look like instructions or numbers
    control_names: Collection[str] = ()  # the conditions that the `control` setting mentions
    soas: Collection[int] = ()  # the SOAs that the settings state, in ms
    prime_target_interval: int | None = 0  # ms of mask and blank after the prime; None if no model is run
    allow_item_numbers: bool = False  # whether a target only needs to identify its item
    read_similarity: bool = False  # whether a model needs each pair's similarity of meaning
    similarity_range: list[float] | None = None  # the ratings of unrelated and of identical meanings
    prefer_effects: bool = False  # for a table of conditions that has both times and effects
