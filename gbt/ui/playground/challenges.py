"""The list of challenges, and the banner on the Playground that checks the active one."""

import streamlit as st

from gbt import limits
from gbt.experiments.playground.challenges import CHALLENGES, Goal
from gbt.experiments.playground.run import Run
from gbt.ui.controls import SETTINGS_OPTIONS
from gbt.ui.links import as_link, playground_link
from gbt.ui.options import Choice
from gbt.ui.runtime.visitor import choose, chosen, replace_choices, visitor

CHALLENGE = Choice(
    "challenge",
    "Challenge",
    "The task that the Playground checks its result against.",
    "",
    {name: challenge.title for name, challenge in CHALLENGES.items()},
)
LABELS = {option.name: option.label.lower() for option in SETTINGS_OPTIONS}


def _solved() -> set[str]:
    return visitor().work.solved


def challenge_link(name: str) -> dict[str, str]:
    # The player then shows the last stage, which is the one that is judged.
    return {"challenge": name, **as_link(CHALLENGES[name].start), "stage": str(limits.MAX_TREES)}


def _start(name: str) -> None:
    replace_choices(challenge_link(name))


def list_challenges() -> None:
    st.markdown(
        "Each opens in the Playground, which checks your model after every change. The *floor* is "
        "the test loss of the true probabilities, the best that a model can hope for.  \n"
        f"Solved in this tab: **{len(_solved())} of {len(CHALLENGES)}**."
    )
    for place, (name, challenge) in enumerate(CHALLENGES.items()):
        if place % 2 == 0:
            row = st.columns(2)
        with row[place % 2].container(border=True, height="stretch", gap="xsmall"):
            playground_link(f"{place + 1}. {challenge.title}", challenge_link(name))
            st.markdown(":green-badge[Solved] " * (name in _solved()) + challenge.task)


def show_challenge(run: Run) -> None:
    """The challenge that the link names, judged on this run."""
    name = chosen(CHALLENGE)
    challenge = CHALLENGES[name]
    # Solved or not, it has the same two rows, so that the player below stays where it is.
    banner = st.container(border=True, gap=None, key="challenge")
    words = challenge.task
    with banner.container(horizontal=True, vertical_alignment="center"):
        if broken := challenge.broken_rules(run.settings):
            labels = ", ".join(LABELS[setting] for setting in broken)
            verdict = f":orange[This challenge does not allow changing: {labels}.]"
        else:
            opening = "At the last stage:"
            if challenge.is_solved(run):
                _solved().add(name)
                opening, words = ":green-badge[Solved] at the last stage:", challenge.moral
            verdict = " ".join([opening, *(_badge(goal, run) for goal in challenge.goals)])
        st.markdown(f"**{challenge.title}** · {verdict}", width="stretch")
        following = next((other for other in CHALLENGES if other not in _solved()), None)
        if name in _solved() and following:
            purpose = "Opens the first challenge that you have not solved."
            st.button("Next", help=purpose, on_click=_start, args=(following,), type="primary")
        st.button("Restart", help="Puts every setting back.", on_click=_start, args=(name,))
        st.button("Leave", help="Hides the challenge.", on_click=choose, args=(CHALLENGE, ""))
    banner.markdown(words)


def _badge(goal: Goal, run: Run) -> str:
    value = goal.value(run)
    if goal.is_met(value):
        return f":green-badge[:material/check: {goal.measure}: {goal.text(value)}]"
    needs = f"needs {goal.bound} {goal.text(goal.target)}"
    return f":gray-badge[{goal.measure}: {goal.text(value)}, {needs}]"
