"""The list of challenges, and the banner that checks the one in the link."""

import streamlit as st

from gbt import limits
from gbt.data.errors import DataError
from gbt.experiments.playground.challenges import Challenge, Reading
from gbt.ui.links import as_link, page_file
from gbt.ui.options import Choice
from gbt.ui.player.fits import Status
from gbt.ui.playground.challenge_file import ChallengeFile, Mistake, built_in, hosts
from gbt.ui.playground.marking import mark_a_class
from gbt.ui.playground.verdicts import changed, hold_axes, verdict_on
from gbt.ui.runtime.visitor import choose, chosen, replace_choices, visitor
from gbt.ui.widgets import literal

MOST_MISTAKES = 12


def _entry(name: str) -> ChallengeFile:
    if name in built_in():
        return ChallengeFile({name: built_in()[name]})
    return hosts(only=name) if name else ChallengeFile()


class ChallengeChoice(Choice):
    """A host may edit their challenges while the server runs. One with a mistake says so."""

    def parse(self, text: str) -> str:
        found = _entry(text)
        return text if found.challenges or found.mistakes else self.default


CHALLENGE = ChallengeChoice("challenge", "Challenge", "What a model is checked against.", "", {})


def _solved() -> set[str]:
    return visitor().work.solved


def _current() -> Challenge | None:
    return _entry(name := chosen(CHALLENGE)).challenges.get(name)


def challenge_link(challenge: Challenge) -> dict[str, str]:
    # The player then shows the last stage, which is the one that is judged.
    return {"challenge": challenge.name, **as_link(challenge.start), "stage": str(limits.MAX_TREES)}


def held_columns() -> tuple[str, ...]:
    """The two columns that the challenge in the link is played on, if it names any."""
    return hold_axes(challenge) if (challenge := _current()) else ()


def list_challenges() -> None:
    own = hosts()
    challenges = own.challenges | built_in()
    st.markdown(
        "Open one, and your model is checked after every change. To hand in a solution, copy its "
        "link. The *floor* is the test loss of the true probabilities, the best that a model can "
        f"hope for.  \nSolved in this tab: **{len(_solved() & set(challenges))} of "
        f"{len(challenges)}**."
    )
    if own.mistakes:
        _show_mistakes(own.mistakes)
    if own.challenges:
        st.header("For this class", anchor=False)
        _cards(own.challenges, is_numbered=False)
        st.header("Built in", anchor=False)
    _cards(built_in(), is_numbered=True)
    mark_a_class(challenges)


def _cards(challenges: dict[str, Challenge], is_numbered: bool) -> None:
    for place, (name, challenge) in enumerate(challenges.items()):
        if place % 2 == 0:
            row = st.columns(2)
        with row[place % 2].container(border=True, height="stretch", gap="xsmall"):
            _link(f"{place + 1}. " * is_numbered + literal(challenge.title), challenge)
            st.markdown(":green-badge[Solved] " * (name in _solved()) + literal(challenge.task))


def _link(label: str, challenge: Challenge) -> None:
    st.page_link(
        page_file(challenge.page),
        label=f":primary[**{label}**]",
        icon=":material/play_circle:",
        query_params=challenge_link(challenge),
    )


def _show_mistakes(mistakes: list[Mistake]) -> None:
    lines = [f"- {literal(mistake)}" for mistake in mistakes[:MOST_MISTAKES]]
    if len(mistakes) > MOST_MISTAKES:
        lines.append(f"- And {len(mistakes) - MOST_MISTAKES:,} more.")
    opening = "**For the host:** a challenge is left out until its mistakes are mended."
    st.warning("\n".join([opening, *lines]))


def show_challenge(page: str = "playground", status: Status = None) -> None:
    """The challenge that the link names, judged on the model that this page shows."""
    if not (name := chosen(CHALLENGE)):
        return
    if (challenge := _current()) is None:
        _show_mistakes(_entry(name).mistakes)
    elif challenge.page == page:
        _banner(challenge, status)
    elif page == "playground":
        _link(f"{literal(challenge.title)}: open it on the Model page", challenge)


def _banner(challenge: Challenge, status: Status) -> None:
    said, is_solved = _judged(challenge, status)
    if is_solved:
        _solved().add(challenge.name)
    # Solved or not, it has the same two rows, so that the player below stays where it is.
    banner = st.container(border=True, gap=None, key="challenge")
    with banner.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(challenge.title)}** · {said}", width="stretch")
        if challenge.name in _solved():
            _next_button(challenge)
        link = challenge_link(challenge)
        st.button("Restart", help="Puts every setting back.", on_click=replace_choices, args=[link])
        st.button("Leave", help="Hides the challenge.", on_click=choose, args=(CHALLENGE, ""))
    banner.markdown(literal(challenge.moral if is_solved else challenge.task))


def _judged(challenge: Challenge, status: Status) -> tuple[str, bool]:
    """The verdict in Markdown, and whether it is good."""
    try:
        verdict = verdict_on(challenge, status)
    except DataError as error:
        return f":orange[{literal(error)}]", False
    if verdict.broken:
        return f":orange[This challenge does not allow changing: {changed(verdict)}.]", False
    opening = ":green-badge[Solved] at" if verdict.is_solved else "At"
    badges = " ".join(map(_badge, verdict.readings))
    return f"{opening} the last stage: {badges}", verdict.is_solved


def _badge(reading: Reading) -> str:
    return (
        f":green-badge[:material/check: {reading}]" if reading.is_met else f":gray-badge[{reading}]"
    )


def _next_button(current: Challenge) -> None:
    def first_unsolved(challenges: dict[str, Challenge]) -> Challenge | None:
        return next((each for name, each in challenges.items() if name not in _solved()), None)

    following = first_unsolved(built_in()) if current.name in built_in() else None
    if not (following := following or first_unsolved(hosts().challenges | built_in())):
        return
    link, purpose = challenge_link(following), "Opens the first challenge that you have not solved."
    if following.page == current.page:
        st.button("Next", help=purpose, on_click=replace_choices, args=[link], type="primary")
    elif st.button("Next", help=purpose, type="primary"):
        st.switch_page(page_file(following.page), query_params=link)
