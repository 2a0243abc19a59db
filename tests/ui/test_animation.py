import io
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image, ImageSequence

from gbt.data.errors import DataError
from gbt.ui.player.animation import gif_piece


def as_png(image):
    image.save(file := io.BytesIO(), "PNG")
    return b64encode(file.getvalue()).decode()


@pytest.mark.parametrize("count", [1, 4])
def test_the_pieces_join_into_a_looping_gif_in_which_clear_pixels_keep_their_colour(count):
    random = np.random.default_rng(count)
    palette = random.integers(256, size=(40, 3), dtype=np.uint8)
    due, pieces = [], []
    for i in range(count):
        colours = palette[random.integers(40, size=(20, 30))]
        is_new = (random.random((20, 30, 1)) < 0.5) | (i == 0)
        due.append(np.where(is_new, colours, due[-1] if due else 0))
        frame = Image.fromarray(np.dstack([colours, 255 * is_new]).astype(np.uint8))
        question = {"png": as_png(frame), "isFirst": i == 0, "isLast": i == count - 1}
        pieces.append(gif_piece(question))
    animation = Image.open(io.BytesIO(b"".join(pieces)))
    assert animation.info["loop"] == 0
    frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(animation)]
    np.testing.assert_array_equal(frames, due)


@pytest.mark.parametrize("n_colours", [3000, 60_000])
def test_a_rare_colour_and_the_background_survive_among_many_shades(n_colours):
    pixels = np.full((300, 400, 3), (24, 24, 24), np.uint8)
    shades = np.random.default_rng(0).integers((0, 90, 150), (90, 190, 256), (n_colours, 3))
    pixels.reshape(-1, 3)[:n_colours], pixels[-1, -1] = shades, (200, 0, 120)
    question = {"png": as_png(Image.fromarray(pixels)), "isFirst": True, "isLast": True}
    frame = np.asarray(Image.open(io.BytesIO(gif_piece(question))).convert("RGB"))
    np.testing.assert_array_equal(frame[-1, -2:], pixels[-1, -2:])
    assert np.abs(frame.astype(int) - pixels).max() < 32


@pytest.mark.parametrize(
    ("png", "words"),
    [
        (None, "must be a PNG"),
        ("é", "must be a PNG"),
        (as_png(Image.effect_noise((50, 50), 60))[:200], "must be a PNG"),
        (as_png(Image.new("1", (1000, 1000))), "at most"),
        (as_png(Image.new("1", (70_000, 1))), "at most"),
    ],
    ids=["nothing", "words", "cut short", "large", "wide"],
)
def test_a_bad_frame_is_refused(png, words):
    with pytest.raises(DataError, match=words):
        gif_piece({"png": png})
