"""A class's pasted links, each run as its student's page ran it, as a table of who solved what."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.files.export import safe_csv
from gbt.data.phrases import counted, quoted
from gbt.experiments.playground.challenges import COLUMNS, Challenge, Verdict
from gbt.experiments.playground.submissions import MOST_LINES, Submission, submissions
from gbt.experiments.progress import Progress
from gbt.ui.data.upload import ready_table
from gbt.ui.playground.challenge_file import OPTIONS, unknown
from gbt.ui.playground.verdicts import changed, verdict_on
from gbt.ui.runtime import jobs
from gbt.ui.runtime.visitor import Visitor, acting_as, visitor
from gbt.ui.widgets import literal

#: The name of the pasted text among the tab's private choices.
PASTED = "class_links"
#: From the worst to the best. Of a student's links to one challenge, the best counts.
RESULTS = ("Not read", "Does not count", "Not yet", "Not run", "Solved")
UNREAD, DISALLOWED, NOT_YET, WAITING, SOLVED = RESULTS
TINTS = {SOLVED: "#21c35440", DISALLOWED: "#ffa42140", UNREAD: "#ff4b4b30"}
MOST_NAMED = 8
EXAMPLE = "Ada Lovelace, https://…/?challenge=xor&data=xor&points=2000&depth=2&trees=200"


class Attempt(NamedTuple):
    """All of a link that its verdict depends on. No name goes to the worker."""

    challenge: Challenge
    choices: tuple[tuple[str, str], ...]


#: The verdict on each attempt that has been run, or why it has none.
type Verdicts = dict[Attempt, Verdict | str]


def attempt_of(submission: Submission, challenges: Mapping[str, Challenge]) -> Attempt | str:
    """Or why there is none."""
    if (choices := submission.choices) is None:
        return "The line has no link."
    if not (name := choices.get("challenge")):
        return "The link names no challenge. It must be copied while the challenge is open."
    if name not in challenges:
        return unknown("challenge", name, challenges)
    decisive = tuple((key, choices[key]) for key in (*OPTIONS, COLUMNS) if key in choices)
    return Attempt(challenges[name], decisive)


def run_attempts(attempts: tuple[Attempt, ...], *tables: Dataset) -> Iterator[Progress | Verdicts]:
    """By the `tables` in play, the queue knows the job's size, and a changed table is a new job."""
    verdicts: Verdicts = {}
    next_report = time.monotonic() + 2
    for done, attempt in enumerate(attempts):
        yield Progress(done / len(attempts), f"Running model {done + 1:,} of {len(attempts):,}")
        with acting_as(Visitor(dict(attempt.choices))):
            try:
                verdicts[attempt] = verdict_on(attempt.challenge)
            except DataError as error:
                verdicts[attempt] = str(error)
        if time.monotonic() > next_report:
            yield dict(verdicts)
            next_report = time.monotonic() + 2
    yield verdicts


def _result(verdict: Verdict | str | None) -> tuple[str, str]:
    if verdict is None:
        return WAITING, ""
    if isinstance(verdict, str):
        return UNREAD, verdict
    if verdict.broken:
        return DISALLOWED, f"Changed: {changed(verdict)}"
    return SOLVED if verdict.is_solved else NOT_YET, "; ".join(map(str, verdict.readings))


def link_table(
    found: list[Submission], challenges: Mapping[str, Challenge], verdicts: Verdicts
) -> pd.DataFrame:
    """A row for each link, and for each line without one."""
    titles, rows = _titles(challenges), []
    spellings: dict[str, str] = {}
    for submission in found:
        student = submission.student or f"No name, line {submission.line}"
        student = spellings.setdefault(student.casefold(), student)
        if isinstance(attempt := attempt_of(submission, challenges), str):
            title, result = "", _result(attempt)
        else:
            title, result = titles[attempt.challenge.name], _result(verdicts.get(attempt))
        rows.append((submission.line, student, title, *result))
    table = pd.DataFrame(rows, columns=["Line", "Student", "Challenge", "Result", "Why"])
    return table.assign(Challenge=pd.Categorical(table["Challenge"], ["", *titles.values()]))


def _titles(challenges: Mapping[str, Challenge]) -> dict[str, str]:
    """Each different from the others, and from the tables' own columns."""
    uses = Counter(
        ["Line", "Student", "Solved", "Why", *(each.title for each in challenges.values())]
    )
    return {
        name: each.title if uses[each.title] == 1 else f"{each.title} ({name})"
        for name, each in challenges.items()
    }


def class_table(links: pd.DataFrame) -> pd.DataFrame:
    """Students in the order pasted, by the challenges that any of them tried."""
    tried = [title for title in links["Challenge"].sort_values().unique() if title]
    best = links.sort_values("Result", key=lambda results: results.map(RESULTS.index))
    results = {(row.Student, row.Challenge): row.Result for row in best.itertuples()}
    rows = []
    for student in links["Student"].unique():
        marks = [results.get((student, title), "") for title in tried]
        rows.append([student, marks.count(SOLVED), *marks])
    return pd.DataFrame(rows, columns=["Student", "Solved", *tried])


def _keep(text: str) -> None:
    visitor().work.private_choices[PASTED] = text


def mark_a_class(challenges: Mapping[str, Challenge]) -> None:
    """Call it last on a page."""
    text = visitor().work.private_choices.get(PASTED, "")
    with st.expander("For lecturers: mark a class's links", expanded=bool(text)):
        # The text outlasts its widget, which forgets it on another page.
        if st.session_state.get("marked") != text or PASTED not in st.session_state:
            st.session_state[PASTED] = st.session_state["marked"] = text
        with st.form("marking", border=False):
            st.text_area(
                f"Names and links, up to {MOST_LINES:,} lines",
                key=PASTED,
                height=140,
                placeholder=EXAMPLE,
                help="A name and its links on each line. The names stay in this tab.",
            )
            with st.container(horizontal=True):
                st.form_submit_button(
                    "Mark",
                    help="Fits each link's model, and judges it as its student's page did.",
                    on_click=lambda: _keep(st.session_state[PASTED]),
                    type="primary",
                )
                if text:
                    purpose = "Removes the names and their marks."
                    st.form_submit_button("Clear", help=purpose, on_click=_keep, args=[""])
        try:
            found = submissions(text)
        except DataError as error:
            st.error(literal(error))
            found = []
        if found:
            _mark(found, challenges)
        else:
            jobs.stop(run_attempts)


def _mark(found: list[Submission], challenges: Mapping[str, Challenge]) -> None:
    each = (attempt_of(submission, challenges) for submission in found)
    attempts = tuple(dict.fromkeys(attempt for attempt in each if isinstance(attempt, Attempt)))
    names = sorted({a.challenge.start.data for a in attempts if not a.challenge.is_generated})
    job = jobs.start(run_attempts, attempts, *(ready_table(name).dataset for name in names))
    status = st.container()
    _show_marks(link_table(found, challenges, job.result or {}), can_save=not job.is_running)
    with status:
        job.watch(can_cancel=True)


def _show_marks(links: pd.DataFrame, can_save: bool) -> None:
    unread, marks = links[links["Result"] == UNREAD], class_table(links)
    if len(unread):
        lines = [
            f"- {literal(f'Line {row.Line}, {quoted(row.Student)}: {row.Why}')}"
            for row in unread.head(MOST_NAMED).itertuples()
        ]
        if len(unread) > MOST_NAMED:
            lines.append(f"- And {len(unread) - MOST_NAMED:,} more, under **Each link**.")
        st.warning("\n".join(["**Not read**", *lines]))
    columns = {
        "Line": st.column_config.NumberColumn(width=50, pinned=True),
        "Student": st.column_config.TextColumn(pinned=True),
        "Why": st.column_config.TextColumn(width=560),
    }
    tabs = st.tabs([counted(len(marks), "student"), "Each link"])
    for tab, table, name in zip(tabs, (marks, links), ("marks", "links"), strict=True):
        results = ["Result"] if table is links else list(marks.columns[2:])
        tinted = table.style.map(_tint, subset=results)
        tab.dataframe(tinted, "content", hide_index=True, column_config=columns, placeholder="")
        tab.download_button(
            f"Download {name}.csv",
            partial(safe_csv, table),
            f"{name}.csv",
            "text/csv",
            help="Saves this table for a spreadsheet.",
            icon=":material/download:",
            on_click="ignore",
            disabled=not can_save,
        )


def _tint(result: str) -> str:
    return f"background-color: {TINTS[result]}" if result in TINTS else ""
