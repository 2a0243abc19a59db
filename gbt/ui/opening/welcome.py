"""What there is to read while the booster is compiled, which takes a while at a first start."""

import time
from functools import cache

import numpy as np
import streamlit as st
from sklearn.ensemble import GradientBoostingClassifier

from gbt.data.generators import generate
from gbt.figures.sketches import square_grid, surface_sketch
from gbt.ui.opening.scene import SCENE
from gbt.ui.runtime.server import booster_is_ready

#: A later start only loads what the first one compiled, and is over too soon to read anything.
QUIET_SECONDS = 1.0
STEPS = {
    1: "**Start small.** One little tree cuts the square into a few boxes, and is often wrong.",
    3: "**Look at the mistakes.** The next tree is fitted to what the sum so far gets wrong.",
    10: "**Add a little of it.** The *learning rate* says how much. Then do it again.",
    40: "**Stop in time.** Go on too long and the trees learn the noise. Test points tell when.",
}


def wait_for_booster(only_to_fit: bool = False) -> None:
    """Call it before a page's first fit. The slot is always there, so nothing below it moves."""
    slot, start = st.empty(), time.monotonic()
    if booster_is_ready(QUIET_SECONDS, only_to_fit):
        return
    with slot.container():
        clock = st.empty()
        st.header("How gradient boosting learns a spiral", anchor=False)
        pictures = []
        for column, words in zip(st.columns(len(STEPS)), STEPS.values(), strict=True):
            pictures.append(column.empty())
            column.markdown(words)
        st.caption("Blue and orange are two classes. Where the colour is faint, the sum is unsure.")
    for picture, stage, image in zip(pictures, STEPS, _images(), strict=True):
        picture.image(
            image, f"{stage} tree{'s' * (stage > 1)}", output_format="PNG", width="stretch"
        )
    while True:
        clock.info(
            f"Compiling the booster for this computer ({time.monotonic() - start:.0f} s so far). "
            "This happens only once, and the page goes on by itself.",
            icon=":material/hourglass_top:",
        )
        if booster_is_ready(1.0, only_to_fit):
            break
    slot.empty()


@cache
def _images() -> list[np.ndarray]:
    """By scikit-learn's booster, which needs no compiling."""
    data = generate(SCENE.data, SCENE.points, SCENE.noise, seed=SCENE.seed)
    model = GradientBoostingClassifier(
        n_estimators=max(STEPS), learning_rate=SCENE.rate, max_depth=SCENE.depth, random_state=0
    ).fit(data.features.to_numpy(), data.target)
    stages = enumerate(model.staged_predict_proba(square_grid(110)), start=1)
    return [surface_sketch(chances, data) for stage, chances in stages if stage in STEPS]
