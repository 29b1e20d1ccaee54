"""The spoken names of the letters and digits in American English, as phonological features.

The set is model-labelled: a language model wrote it for this project, and it has not been checked against
human judgements. It is not the set of Rothlein and Rapp (2014), which the paper used.
"""

from scm.letters.overlap import compute_feature_overlap
from scm.letters.pairs import PairMatrix

PHONEMES = {
    "p": "consonantal labial anterior",
    "b": "consonantal labial anterior voiced",
    "t": "consonantal coronal anterior",
    "d": "consonantal coronal anterior voiced",
    "k": "consonantal dorsal",
    "f": "consonantal labial anterior continuant strident",
    "v": "consonantal labial anterior continuant strident voiced",
    "θ": "consonantal coronal anterior continuant",
    "s": "consonantal coronal anterior continuant strident",
    "z": "consonantal coronal anterior continuant strident voiced",
    "tʃ": "consonantal coronal strident affricate",
    "dʒ": "consonantal coronal strident affricate voiced",
    "m": "consonantal labial anterior sonorant nasal voiced",
    "n": "consonantal coronal anterior sonorant nasal voiced",
    "l": "consonantal coronal anterior sonorant continuant lateral voiced",
    "r": "consonantal coronal sonorant continuant voiced",
    "w": "glide labial dorsal sonorant continuant voiced",
    "j": "glide coronal sonorant continuant voiced",
    "i": "high front tense",
    "ɪ": "high front",
    "eɪ": "mid front tense diphthong",
    "ɛ": "mid front",
    "ə": "mid central",
    "ʌ": "mid back",
    "aɪ": "low central tense diphthong",
    "ɑ": "low back tense",
    "ɔ": "mid back round",
    "oʊ": "mid back round tense diphthong",
    "u": "high back round tense",
}

NAMES = {
    "A": "eɪ",
    "B": "b i",
    "C": "s i",
    "D": "d i",
    "E": "i",
    "F": "ɛ f",
    "G": "dʒ i",
    "H": "eɪ tʃ",
    "I": "aɪ",
    "J": "dʒ eɪ",
    "K": "k eɪ",
    "L": "ɛ l",
    "M": "ɛ m",
    "N": "ɛ n",
    "O": "oʊ",
    "P": "p i",
    "Q": "k j u",
    "R": "ɑ r",
    "S": "ɛ s",
    "T": "t i",
    "U": "j u",
    "V": "v i",
    "W": "d ʌ b ə l j u",
    "X": "ɛ k s",
    "Y": "w aɪ",
    "Z": "z i",
    "0": "z ɪ r oʊ",
    "1": "w ʌ n",
    "2": "t u",
    "3": "θ r i",
    "4": "f ɔ r",
    "5": "f aɪ v",
    "6": "s ɪ k s",
    "7": "s ɛ v ə n",
    "8": "eɪ t",
    "9": "n aɪ n",
}


def compute_name_overlap() -> PairMatrix:
    """Return the overlap of the unordered phonological features of each two names. Case does not change a name."""
    features_by_character = {}
    for capital, name in NAMES.items():
        features = [feature for phoneme in name.split() for feature in PHONEMES[phoneme].split()]
        features_by_character[capital] = features
        features_by_character[capital.lower()] = features
    return compute_feature_overlap(features_by_character)
