"""Visual features of the letters and digits in a generic sans-serif typeface.

The set is model-labelled: a language model wrote it for this project, and it has not been checked against
human judgements. It is not the set of Schubert (2017), which the paper used.
"""

from scm.letters.overlap import compute_feature_overlap
from scm.letters.pairs import PairMatrix

# Strokes: vertical, horizontal, rising (/), falling (\), dot, and curves by the side that is open.
# Joins: corner (L), junction (T), crossing (X). A loop is an enclosed space.
# Whole shape: mirror (left-right symmetry), flip (top-bottom symmetry), short (x-height), descender.
SHAPES = {
    "A": "rising falling horizontal corner junction junction loop mirror",
    "B": "vertical open-left open-left corner corner junction loop loop flip",
    "C": "open-right flip",
    "D": "vertical open-left corner corner loop flip",
    "E": "vertical horizontal horizontal horizontal corner corner junction flip",
    "F": "vertical horizontal horizontal corner junction",
    "G": "open-right horizontal corner",
    "H": "vertical vertical horizontal junction junction mirror flip",
    "I": "vertical mirror flip",
    "J": "vertical open-top",
    "K": "vertical rising falling junction junction",
    "L": "vertical horizontal corner",
    "M": "vertical vertical rising falling corner corner corner mirror",
    "N": "vertical vertical falling corner corner",
    "O": "open-left open-right loop mirror flip",
    "P": "vertical open-left corner junction loop",
    "Q": "open-left open-right falling crossing loop",
    "R": "vertical open-left falling corner junction junction loop",
    "S": "open-left open-right",
    "T": "vertical horizontal junction mirror",
    "U": "vertical vertical open-top mirror",
    "V": "rising falling corner mirror",
    "W": "rising rising falling falling corner corner corner mirror",
    "X": "rising falling crossing mirror flip",
    "Y": "rising falling vertical junction mirror",
    "Z": "horizontal horizontal rising corner corner",
    "a": "vertical open-right open-bottom junction junction loop short",
    "b": "vertical open-left junction junction loop",
    "c": "open-right flip short",
    "d": "vertical open-right junction junction loop",
    "e": "open-right horizontal corner junction loop short",
    "f": "vertical horizontal open-bottom crossing",
    "g": "vertical open-right open-top junction junction loop descender",
    "h": "vertical vertical open-bottom junction",
    "i": "vertical dot mirror short",
    "j": "vertical open-top dot descender",
    "k": "vertical rising falling junction junction",
    "l": "vertical mirror flip",
    "m": "vertical vertical vertical open-bottom open-bottom junction junction short",
    "n": "vertical vertical open-bottom junction short",
    "o": "open-left open-right loop mirror flip short",
    "p": "vertical open-left junction junction loop descender",
    "q": "vertical open-right junction junction loop descender",
    "r": "vertical open-bottom junction short",
    "s": "open-left open-right short",
    "t": "vertical horizontal open-top crossing",
    "u": "vertical vertical open-top junction short",
    "v": "rising falling corner mirror short",
    "w": "rising rising falling falling corner corner corner mirror short",
    "x": "rising falling crossing mirror flip short",
    "y": "rising falling junction descender",
    "z": "horizontal horizontal rising corner corner short",
    "0": "open-left open-right loop mirror flip",
    "1": "vertical rising corner",
    "2": "open-left rising horizontal corner",
    "3": "open-left open-left corner flip",
    "4": "vertical horizontal rising corner corner crossing loop",
    "5": "horizontal vertical open-left corner corner",
    "6": "open-right open-left junction loop",
    "7": "horizontal rising corner",
    "8": "open-left open-left open-right open-right crossing loop loop mirror flip",
    "9": "open-left open-right junction loop",
}


def compute_shape_overlap() -> PairMatrix:
    """Return the overlap of the visual features of each two characters."""
    return compute_feature_overlap({character: features.split() for character, features in SHAPES.items()})
