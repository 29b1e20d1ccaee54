"""Encode text as integer character codes, with each run of white space reduced to one word boundary."""

import sys
import unicodedata

import numpy as np

from scm.jit import jit_kernel

CODE_DTYPE = np.uint16
SPACE = 0
END_OF_DOCUMENT = 65535
_IGNORED = 65534  # a control character
_UNSEEN = 65533  # a character that has no code yet


class Alphabet:
    """Assigns codes to characters in order of first occurrence, after `SPACE`."""

    def __init__(self) -> None:
        self.characters = [" "]
        self.ignored_characters: list[str] = []
        self._code_table = np.full(sys.maxunicode + 1, _UNSEEN, CODE_DTYPE)
        self._code_table[ord("\n")] = END_OF_DOCUMENT
        self._state = (False, False)  # `in_document` and `space_pending` at the end of the previous block

    def encode(self, text: str) -> np.ndarray:
        """Return codes with one `SPACE` between words, none at a document's ends, and no empty documents."""
        code_points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        raw_codes = self._code_table.take(code_points)
        is_unseen = raw_codes == _UNSEEN
        if is_unseen.any():
            for code_point in dict.fromkeys(code_points[is_unseen].tolist()):
                self._code_table[code_point] = self._assign_code(chr(code_point))
            raw_codes = self._code_table.take(code_points)
        codes = np.empty(len(raw_codes) + 1, CODE_DTYPE)
        length, self._state = _collapse_spaces(raw_codes, self._state, codes)
        return codes[:length]

    def _assign_code(self, character: str) -> int:
        if character.isspace():
            return SPACE
        if unicodedata.category(character) == "Cc":
            self.ignored_characters.append(character)
            return _IGNORED
        self.characters.append(character)
        return min(len(self.characters) - 1, _UNSEEN)


def remove_spaces(codes: np.ndarray) -> np.ndarray:
    """Return `codes` without word boundaries."""
    return codes.compress(codes != SPACE)


@jit_kernel
def _collapse_spaces(
    raw_codes: np.ndarray, state: tuple[bool, bool], codes: np.ndarray
) -> tuple[int, tuple[bool, bool]]:
    """Fill `codes`, and return the length used and the new state."""
    in_document, space_pending = state
    length = 0
    for code in raw_codes:
        if code < _UNSEEN:
            # Branchless: a branch at every word boundary would be mispredicted.
            is_visible = code != SPACE
            codes[length] = SPACE
            length += space_pending & is_visible
            codes[length] = code
            length += is_visible
            in_document |= is_visible
            space_pending = in_document & (not is_visible)
        elif code == END_OF_DOCUMENT and in_document:
            codes[length] = END_OF_DOCUMENT
            length += 1
            in_document = False
            space_pending = False
    return length, (in_document, space_pending)
