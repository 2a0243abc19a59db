from itertools import combinations
from urllib.parse import unquote

import numpy as np
from PIL import Image, ImageCms
from plotly.colors import hex_to_rgb

from gbt.data.drawing import drawn
from gbt.experiments.plane import Plane, axes_of
from gbt.figures.surfaces import prediction_surfaces
from gbt.figures.theme import CLASS_COLOURS, TRAIN_COLOUR, class_colour, translucent


def test_fifty_classes_and_the_grey_of_no_class_can_be_told_apart():
    colours = [hex_to_rgb(c) for c in (*map(class_colour, range(50)), TRAIN_COLOUR)]
    profiles = map(ImageCms.createProfile, ("sRGB", "LAB"))
    image = Image.fromarray(np.array([colours], dtype=np.uint8))
    image = ImageCms.profileToProfile(image, *profiles, outputMode="LAB")
    lab = np.array([image.getpixel((k, 0)) for k in range(51)]) * [100 / 255, 1, 1]
    # In CIELAB, about 2 is the least difference that can be seen.
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab, 2)) > 10


def test_a_drawings_classes_keep_the_colours_that_they_were_painted_in():
    for paints in ((1, 2), (0, 3, 7)):
        drawing = drawn([(paint / 10, 0.5, paint) for paint in paints])
        plane, chances = Plane(*axes_of(drawing)), np.full((4, len(paints)), 1 / len(paints))
        layout = prediction_surfaces(plane, {"a": chances}, drawing, points=drawing).layout
        dots, scale = unquote(layout.images[0].source), str(layout.coloraxis.colorscale)
        for paint, colour in enumerate(CLASS_COLOURS[:8]):
            assert (colour in dots) == (translucent(colour, 0) in scale.replace("0.0)", "0)"))
            assert (colour in dots) == (paint in paints)
