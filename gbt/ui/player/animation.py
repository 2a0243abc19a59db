"""A looping GIF, encoded a frame at a time, so that the server holds nothing between frames.

static/saving/files.js draws the frames, leaves clear what has not changed, and joins the answers.
"""

import io
from base64 import b64decode

from PIL import GifImagePlugin, Image

from gbt.data.errors import DataError
from gbt.ui.runtime.questions import Question
from gbt.ui.runtime.turns import Need, heavy

MOST_PIXELS = 700_000
NEED = Need(0.1, 20 << 20)
FRAME_MS, LAST_FRAME_MS = 300, 2000
#: The one entry of a frame's palette that shows the frame before.
CLEAR = 255
#: With more colours than this, a median cut would take seconds.
MOST_COLOURS = 30_000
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
    colours = picture.convert("RGB")
    is_plain = colours.getcolors(MOST_COLOURS) is not None
    method = Image.Quantize.MEDIANCUT if is_plain else Image.Quantize.FASTOCTREE
    frame = colours.quantize(CLEAR, method)
    frame.putpalette(bytes(frame.getpalette() or []).ljust(3 * 256, b"\0"))
    frame.paste(CLEAR, mask=picture.getchannel("A").point(lambda alpha: 255 * (alpha == 0)))
    return frame
