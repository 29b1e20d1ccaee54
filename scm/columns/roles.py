"""The one table of column roles, and the headers that select a column for each."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from scm.io.layout import normalize_header


class Role(NamedTuple):
    """The headers of one role.

    Attributes
    ----------
    patterns
        Regular expressions for a normalized header, in order of precedence. A placeholder such as `<rt>` stands for
        a header that is prefixed with a component's name.
    usual_headers
        Literal headers, which distinguish the header row from a title above it.
    tentative_pattern
        Headers that also have other meanings. Such a column is used only if its values confirm the role.
    """

    patterns: tuple[str, ...]
    usual_headers: tuple[str, ...] = ()
    tentative_pattern: str | None = None


def _list_character_headers(number: str, letter: str, *positions: str) -> tuple[str, ...]:
    stems = ("char", "character", "letter", "stim", "stimulus", "symbol", "item")
    suffixed = [stem + suffix for stem in stems for suffix in (number, letter, *positions)]
    prefixed = [position + stem for stem in stems for position in positions]
    return (*positions, *suffixed, *prefixed)


_CHAR1_HEADERS = _list_character_headers("1", "a", "left", "first")
_CHAR2_HEADERS = _list_character_headers("2", "b", "right", "second")
_WORD_HEADERS = (
    *("word", "words", "spelling", "ortho", "1ortho", "wordform", "token", "string", "letterstring"),
    *("woord", "wort", "mot", "palabra", "parola", "palavra"),
    *("woorden", "wörter", "mots", "palabras", "palavras", "sana", "słowo", "slovo", "szó", "kelime", "cuvânt"),
    *("слово", "λέξη", "מילה", "كلمة", "词", "単語", "단어"),
)
_STIMULUS_HEADERS = ("stim", "stimulus", "stimuli")
_DURATION = "(?:dur|duration|time|exposure)"
_UNIT = "(?:in)?(?:ms|msec|s|sec|cycles)?"
_MEASURED = "(?:measured|actual|real|logged|observed)"

ROLES = {
    # Stimuli
    "target": Role(
        (
            "target",
            "target(s|word|string|stim|stimulus|text|item)",
            "|".join(_WORD_HEADERS + _STIMULUS_HEADERS),
            "item",
        ),
        ("target", "targets", "target_word", *_WORD_HEADERS, *_STIMULUS_HEADERS, "item"),
    ),
    "prime": Role(
        ("prime", "prime(s|word|string|stim|stimulus|text|item)"), ("prime", "primes", "prime_word", "prime_string")
    ),
    "reference": Role(("reference", "references|referent|ref|ref(erence)?(word|string)")),
    "char1": Role(("|".join(_CHAR1_HEADERS),), _CHAR1_HEADERS),
    "char2": Role(("|".join(_CHAR2_HEADERS),), _CHAR2_HEADERS),
    "pair": Role(("(char|letter)?pair", "stim(ulus)?"), ("pair",)),
    # Labels
    "condition": Role(
        ("condition", "conditions|cond|prim(e|ing)(type|condition|cond)", "relatedness", "(is|prime)?related(ness)?"),
        ("condition", "prime_type"),
        tentative_pattern="type?|kind|(prime)?relation|priming|manipulation",
    ),
    "lexicality": Role(
        ("lexicality", "isword|lexicalstatus|targetlexicality|lex|wordness"),
        tentative_pattern="(stim|stimulus|target)type",
    ),
    "group": Role(("group",)),
    "semantic_similarity": Role(
        (
            "semanticsimilarity",
            "(sem(antic)?|meaning)(sim(ilarity)?|rel(atedness)?|transp(arency)?)(ratings?|scores?)?"
            "|similarityofmeaning|lsa(cos(ine)?)?(sim(ilarity)?|scores?|values?)?",
        ),
        tentative_pattern="(sim(ilarity)?|transparency|cos(ine)?(sim(ilarity)?)?)(ratings?|scores?)?|relatednessratings?",
    ),
    # Timing
    "soa": Role(("soa", f"(?:(?:prime)?(?:target)?soa|stimulusonsetasynchrony){_UNIT}")),
    "prime_duration": Role(
        ("primeduration", f"(?:prime(?:display|presentation)?{_DURATION}|{_DURATION}prime){_UNIT}|primems(?:ec)?"),
        tentative_pattern=f"(?:dur|duration|exposure{_DURATION}?){_UNIT}|.*soa.*|prime(?:display|presentation|length(?:in)?ms)",
    ),
    "prime_frames": Role((f"n?(?:soa|prime{_DURATION}?)(?:in|n)?(?:frames?|ticks)|n?framesprime",)),
    "measured_duration": Role(
        (f"{_MEASURED}(?:prime{_DURATION}?|soa){_UNIT}|(?:prime{_DURATION}?|soa){_MEASURED}{_DURATION}?{_UNIT}",)
    ),
    "refresh_rate": Role(("(refresh|frame)rate(hz)?|refreshhz",)),
    "mask": Role(("mask", f"(?:(?:back|backward|post)mask|maskpost|mask){_DURATION}?{_UNIT}")),
    "blank": Role(("blank", f"(?:blank|isi){_DURATION}?{_UNIT}")),
    "sandwich": Role(("sandwich", f"(?:sandwich|preview){_DURATION}?{_UNIT}")),
    # Responses
    "participant": Role(
        (
            "(participant|subject|subj?)(id|n[or]|num|number|code)?|pid|pp[tn]?|vpn?",
            "participantprivateid",
            "participantpublicid|prolific(p?id)|workerid",
            "runid|jatosresultid",
        ),
        ("participant", "subject", "subject_id", "subject_nr", "pid"),
    ),
    "rt": Role(
        (
            "imeanrt",
            "nwimeanrt",
            "rt(s|ms|sec|mean)?|meanrt|(reaction|response)time(s|ms|sec)?|latency(ms)?|<rt>",
            "lexicaldecision(ms|rt|time)|rtlexdec|ldt?rt",
        ),
        ("rt", "rt_ms", "mean_rt", "latency", "reaction_time", "response_time"),
    ),
    "correct": Role(
        ("imeanaccuracy", "nwimeanaccuracy", "(is|p|prop|percent|%)?correct|(mean)?acc(uracy)?|corr|<correct>"),
        ("correct", "accuracy"),
        tentative_pattern="score|outcome|result",
    ),
    "error": Role(("(is|percent|%)?err(or)?s?(rate)?",)),
    "response": Role(("resp(onse)?|keypress(ed)?|<response>",)),
    "correct_response": Role(
        ("(correct|corr|expected)(resp(onse)?|key|ans(wer)?)|cresp", "<correct_response>", "expected", "answer")
    ),
    "practice": Role(
        ("(is)?practi[cs]e",), tentative_pattern="(is)?(practi[cs]e|prac|warmup|train(ing)?)(trials?|block|phase|item)?"
    ),
    # Summaries
    "effect": Role(("(priming|effect|primingeffect)(ms)?",), ("effect", "priming")),
    "rank": Role(("(human)?rank",), ("rank",)),
    "rt_sd": Role(("isd", "nwisd", "rtsd|sdrt", "sd")),
    "n": Role(("obs", "nwiobs", "nused", "n(trials|obs)", "n")),
}

STIMULUS_ROLES = ("target", "prime", "reference", "char1", "char2", "pair")
LABEL_ROLES = ("target", "prime", "reference", "condition", "lexicality", "group", "soa")
TIMING_ROLES = ("prime_duration", "prime_frames", "measured_duration", "refresh_rate", "mask", "blank")
PAIR_ROLES = ("char1", "char2", "pair")
TRIAL_ROLES = ("participant", "rt", "correct", "error", "response", "correct_response", "practice")
SUMMARY_ROLES = ("effect", "rank", "rt_sd", "n")

# E-Prime and PsychoPy prefix the name of the component that took the response.
_COMPONENT_PATTERNS = {
    "<rt>": r"(?!prev).+[._ ]rt",
    "<correct>": r"(?!prev).+[._ ](acc|corr)",
    "<response>": r".+\.(resp|keys)",
    "<correct_response>": r".+\.cresp",
}
_QUALIFIER = re.compile(r"^Spreadsheet[:.]+\s*|\s*[\[(][^\])]*[\])]$")  # Spreadsheet: word, Procedure[Trial], RT (ms)
_TIMING_QUALIFIER = re.compile(r"[\[(]\s*((?:in )?(?:ms|msec|frames?|ticks))\s*[\])]$", re.IGNORECASE)


def strip_qualifier(column: str) -> str:
    """Return the header `column` without a program's prefix or a bracketed suffix."""
    return _QUALIFIER.sub("", column)


def list_usual_headers(roles: Iterable[str]) -> list[str]:
    """List the literal headers of `roles`, for `read_table` to find the header row by."""
    return [header for role in roles if role in ROLES for header in ROLES[role].usual_headers]


def iterate_header_matches(columns: Iterable[str], role: str) -> Iterator[list[str]]:
    """Yield the `columns` whose headers select `role`: one non-empty list per level of precedence, highest first."""
    columns = list(columns)
    for pattern in ROLES[role].patterns if role in ROLES else ():
        if matches := [column for column in columns if _matches_pattern(column, pattern)]:
            yield matches


def match_headers(columns: Iterable[str], role: str) -> list[str]:
    """List the `columns` whose headers select `role` with the highest precedence. More than one is a tie."""
    return next(iterate_header_matches(columns, role), [])


def is_role_header(column: str, role: str) -> bool:
    """Return whether the header `column` selects `role`, with any precedence."""
    return bool(match_headers([column], role))


def is_tentative_header(column: str, role: str) -> bool:
    """Return whether the header `column` suggests `role`, but also has other meanings."""
    pattern = ROLES[role].tentative_pattern
    return pattern is not None and _matches_pattern(column, pattern)


@cache
def _matches_pattern(column: str, pattern: str) -> bool:
    # A bracketed unit distinguishes `Prime (ms)` from `Prime`, and `SOA (frames)` from `SOA`.
    has_timing_unit = _TIMING_QUALIFIER.search(column) and re.match("prime|soa", column, re.IGNORECASE)
    name = strip_qualifier(_TIMING_QUALIFIER.sub(r"\1", column) if has_timing_unit else column)
    if re.fullmatch(pattern, normalize_header(name)):
        return True
    component_patterns = (text for placeholder, text in _COMPONENT_PATTERNS.items() if placeholder in pattern)
    return any(re.fullmatch(text, name, re.IGNORECASE) for text in component_patterns)
