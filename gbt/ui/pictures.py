"""Square panels of two columns, shown at a height that follows their width."""

import plotly.graph_objects as go
import streamlit as st

from gbt.ui.widgets import chart

#: Pixels that the ticks and the colour bar take, and that the page keeps around them.
AROUND_PANELS, AROUND_CHART = 108, 250
SLANTED_LABELS = 70
#: The window's height, which the presenter view counts in its own, larger pixels.
SCREEN = "var(--screen, 100vh)"


def panel_chart(figure: go.Figure, caption: str, key: str) -> None:
    """Like `chart`, but square panels fill the width, from a phone up to the window's height."""
    height = f"max(320px, min(0.42 * {SCREEN}, 60cqw))"
    if panels := figure.layout.meta:
        slanted = f"clamp(0px, 99 * ({panels['label_width'] + 57}px - 100cqw), {SLANTED_LABELS}px)"
        around = f"{AROUND_PANELS + panels['title_height']}px + {slanted}"
        natural = f"(100cqw - 57px) * {panels['aspect']:.3f} + {around}"
        height = f"min({natural}, max({SCREEN} - {AROUND_CHART}px, 420px))"
    st.html(
        f"<style>.st-key-{key}_frame {{container-type: inline-size}}"
        f".st-key-{key} {{flex: none !important; min-height: 0 !important;"
        f"height: {height} !important}}</style>"
    )
    with st.container(key=f"{key}_frame", gap="xsmall"):
        chart(figure, caption, key, height="stretch")
