"""Pixel overlap: the Jaccard index of two centred glyphs."""

import io
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scm.errors import InputError
from scm.io.text import require_file
from scm.letters.overlap import compute_jaccard
from scm.letters.pairs import PairMatrix

_EM_PIXELS = 96  # large enough that hinting, which differs between systems, hardly matters
_INK_THRESHOLD = 127  # of the grey levels 0 to 255
_NO_CHARACTER = "\U0010ffff"  # a noncharacter, which every font renders as its missing glyph


def load_font(path: Path | None) -> ImageFont.FreeTypeFont:
    """Load the font at `path`, or the DejaVu Sans Mono that comes with matplotlib."""
    if path is None:
        package = find_spec("matplotlib")  # located without the cost of importing it
        assert package and package.origin
        path = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSansMono.ttf"
    require_file(path)
    try:
        return ImageFont.truetype(io.BytesIO(path.read_bytes()), _EM_PIXELS, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        raise InputError(f"{path} cannot be read as a TrueType or OpenType font.") from None


def compute_pixel_overlap(characters: list[str], font: ImageFont.FreeTypeFont) -> PairMatrix:
    """Return the Jaccard index of the glyphs of `characters`, omitting those that `font` cannot render."""
    missing_glyph = _render_glyph(_NO_CHARACTER, font)
    bitmaps = {character: _render_glyph(character, font) for character in characters if len(character) == 1}
    valid_bitmaps = {
        character: bitmap for character, bitmap in bitmaps.items() if bitmap.any() and (bitmap != missing_glyph).any()
    }
    if not valid_bitmaps:
        return PairMatrix([], np.empty((0, 0)))
    pixels = np.array(list(valid_bitmaps.values()))
    return compute_jaccard(list(valid_bitmaps), pixels[:, pixels.any(axis=0)])


def _render_glyph(character: str, font: ImageFont.FreeTypeFont) -> np.ndarray:
    """Return a flat Boolean bitmap of `character`, with its bounding box centred on the canvas."""
    canvas = Image.new("L", (2 * _EM_PIXELS, 2 * _EM_PIXELS))
    ImageDraw.Draw(canvas).text((_EM_PIXELS, _EM_PIXELS), character, fill=255, font=font, anchor="mm")
    glyph = canvas.crop(canvas.getbbox())
    centred = Image.new("L", canvas.size)
    centred.paste(glyph, (_EM_PIXELS - glyph.width // 2, _EM_PIXELS - glyph.height // 2))
    return np.asarray(centred).ravel() > _INK_THRESHOLD
