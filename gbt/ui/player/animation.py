"""A looping GIF, encoded a frame at a time, so that the server holds nothing between frames.

static/saving/files.js draws the frames, leaves clear what has not changed, and joins the answers.
"""

import io
from base64 import b64decode

import numpy as np
from PIL import GifImagePlugin, Image, ImageOps

from gbt.data.errors import DataError
from gbt.ui.runtime.questions import Question
from gbt.ui.runtime.turns import Need, heavy

MOST_PIXELS = 700_000
NEED = Need(0.15, 40 << 20)
FRAME_MS, LAST_FRAME_MS = 300, 2000
#: The one entry of a frame's palette that shows the frame before.
CLEAR = 255
#: Beyond these, five bits a channel keep the search for a palette short.
MOST_COLOURS = 2**15
KEEP_FRAME, TRAILER = 1, b";"


def gif_piece(question: Question) -> bytes:
    """The frame in `png`, after the file's header if `isFirst`, and before its end if `isLast`."""
    with heavy(NEED):
        frame = _paletted(_picture(question.get("png")))
    is_last = question.get("isLast") is True
    pieces = GifImagePlugin.getdata(
        frame,
        duration=LAST_FRAME_MS if is_last else FRAME_MS,
        transparency=CLEAR,
        disposal=KEEP_FRAME,
        include_color_table=True,
    )
    if question.get("isFirst") is True:
        pieces = GifImagePlugin.getheader(frame, info={"loop": 0})[0] + pieces
    return b"".join(pieces) + (TRAILER if is_last else b"")


def _picture(png: object) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(b64decode(str(png))), formats=["PNG"])
        if picture.width * picture.height <= MOST_PIXELS and max(picture.size) < 2**16:
            return picture.convert("RGBA")
    except Image.DecompressionBombError:
        pass
    except OSError, SyntaxError, ValueError:
        raise DataError("A frame must be a PNG picture.") from None
    raise DataError(f"A frame may have at most {MOST_PIXELS:,} pixels.")


def _paletted(picture: Image.Image) -> Image.Image:
    """A thin line keeps its rare colour, and a background keeps its very shade."""
    colours = picture.convert("RGB")
    if colours.getcolors(MOST_COLOURS) is None:
        colours = ImageOps.posterize(colours, 5)
    counted = sorted(colours.getcolors(MOST_COLOURS) or [])
    distinct = np.array([colour for _, colour in counted], dtype=np.uint8)
    groups = Image.fromarray(distinct[None]).quantize(CLEAR, Image.Quantize.MAXCOVERAGE)
    entries = np.asarray(groups)[0]
    palette, entry_of = np.zeros((256, 3), np.uint8), np.zeros((256, 256, 256), np.uint8)
    palette[entries] = distinct  # The commonest of each group comes last, and stands for it.
    entry_of[*distinct.T] = entries
    pixels = entry_of[*np.moveaxis(np.asarray(colours), -1, 0)]
    pixels[np.asarray(picture.getchannel("A")) == 0] = CLEAR
    frame = Image.fromarray(pixels)
    frame.putpalette(palette.tobytes())
    return frame
