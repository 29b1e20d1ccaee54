"""The conditions under which a model's predictions have been compared with people's responses."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from scm.lexicon.words import Lexicon
from scm.models.tasks import Task, TaskName

LANGUAGE = "language"


@dataclass(frozen=True)
class ValidatedRange:
    """What a model was tested on. Durations are inclusive limits in ms; languages are `wordfreq` codes.

    The defaults describe masked priming of English lexical decisions, with the target directly after the prime.
    """

    tasks: frozenset[TaskName] = frozenset({"lexical_decision"})
    prime_durations: tuple[int, int] = (30, 67)  # two to four frames at 60 Hz
    sandwich_durations: tuple[int, int] = (0, 0)
    max_mask_duration: int = 0
    max_blank_duration: int = 0
    priming_languages: frozenset[str] = frozenset({"en"})
    time_languages: frozenset[str] = frozenset({"en"})

    def flag_trials(
        self, trials: pd.DataFrame, task: Task, lexicon: Lexicon, measures: Collection[str]
    ) -> pd.DataFrame:
        """Return a Boolean column for each way in which a trial's prediction of `measures` can be out of range."""
        durations = pd.Series(task.get_prime_durations(trials))
        is_primed = durations > 0
        language = _get_language(lexicon)
        is_time_untested = "rt" in measures and language not in self.time_languages
        is_priming_untested = "effect" in measures and language not in self.priming_languages
        min_sandwich, max_sandwich = self.sandwich_durations
        is_sandwich_untested = task.sandwich > 0 and not min_sandwich <= task.sandwich <= max_sandwich
        return pd.DataFrame(
            {
                "prime_duration": is_primed & ~durations.between(*self.prime_durations),
                "mask": is_primed & (task.mask > self.max_mask_duration),
                "blank": is_primed & (task.blank > self.max_blank_duration),
                "sandwich": is_primed & is_sandwich_untested,
                "task": task.name not in self.tasks,
                LANGUAGE: (is_primed & is_priming_untested) | is_time_untested,
            }
        )

    def describe_reason(self, reason: str) -> str:
        """Return the phrase that completes "The model was not tested on ..." for a column of `flag_trials`."""
        return {
            "prime_duration": "primes that last under {} ms or over {} ms".format(*self.prime_durations),
            "mask": "a backward mask",
            "blank": "a blank after the prime",
            "sandwich": "this sandwich preview",
            "task": "this task",
            LANGUAGE: "this measure in this language",
        }[reason]


def _get_language(lexicon: Lexicon) -> str | None:
    """Return the language code. A vocabulary file has no fit of its own, and counts only if its words are English."""
    return lexicon.language or ("en" if "en" in lexicon.screening_languages else None)


# The corpus on which `EffectErrors` are measured has English, Italian and Spanish studies.
CORPUS_LANGUAGES = frozenset({"en", "es", "it"})
