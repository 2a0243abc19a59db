"""Reads a file of challenges. An entry with a mistake is left out, and its mistakes are told."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from gbt.data.catalogue import host_challenge_file, ready_made
from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.generators import GENERATORS
from gbt.data.phrases import listed, quoted
from gbt.data.reading import content_of
from gbt.experiments.playground.challenges import COLUMNS, MEASURES, Challenge, Goal
from gbt.experiments.settings import PARAMETERS, Settings
from gbt.ui.controls import GENERATOR_OPTIONS, SETTINGS_OPTIONS
from gbt.ui.data.upload import ready_table
from gbt.ui.options import Choice, Number
from gbt.ui.playground.toml_text import Place, line_of, text_of

KEYS = ("title", "task", "moral", "start", "goals", "fixed", "free", "axes")
COMPARISONS: dict[str, Any] = {"at_most": "at most", "at_least": "at least"}
OPTIONS = {option.name: option for option in SETTINGS_OPTIONS}
FIXABLE = (*PARAMETERS, COLUMNS)
#: For keys that are no misspelling, but belong elsewhere.
HINTS = dict.fromkeys(OPTIONS, "A setting belongs in start = { … }.") | {
    "target": "To choose a table's target, save it as a project on Your data and offer that file."
}


class Mistake(NamedTuple):
    file: str
    line: int | None
    place: Place
    problem: str

    def __str__(self) -> str:
        keys = [step for step in self.place[1:] if isinstance(step, str)]
        where = [
            self.file,
            self.line and f"line {self.line}",
            self.place and f"challenge {quoted(self.place[0])}",
            keys and f"key {quoted(keys[-1])}",
        ]
        return f"{', '.join(part for part in where if isinstance(part, str))}: {self.problem}"


@dataclass(frozen=True)
class ChallengeFile:
    challenges: dict[str, Challenge] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)


type Problems = Iterator[tuple[Place, str]]


@cache
def built_in() -> dict[str, Challenge]:
    """Unchecked, so that under a host's low limits they start from the nearest valid settings."""
    entries = tomllib.loads((files(__package__) / "challenges.toml").read_text("utf-8"))
    return {name: _challenge(name, entry) for name, entry in entries.items()}


def hosts(only: str | None = None) -> ChallengeFile:
    """The host's file as it is now. `only` names one entry, which spares the others' tables."""
    if (path := host_challenge_file()) is None:
        return ChallengeFile()
    try:
        text = text_of(content_of(path))
    except DataError:
        problem = "It cannot be read: save it as UTF-8 text that the server may open."
        return ChallengeFile(mistakes=[Mistake(path.name, None, (), problem)])
    return read_challenges(text, path.name, only)


def read_challenges(text: str, file: str, only: str | None = None) -> ChallengeFile:
    try:
        entries = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return ChallengeFile(mistakes=[Mistake(file, error.lineno, (), _syntax_problem(error))])
    found = ChallengeFile()
    for name, entry in entries.items():
        if only not in (None, name):
            continue
        problems = list(_check_entry(name, entry))
        problems = problems or list(_check_data(_challenge(name, entry), entry))
        for keys, problem in problems:
            place = (name, *keys)
            found.mistakes.append(Mistake(file, line_of(text, place), place, problem))
        if not problems:
            found.challenges[name] = _challenge(name, entry)
    found.mistakes.sort(key=lambda mistake: mistake.line or 0)
    return found


def unknown(kind: str, word: object, known: Collection[str]) -> str:
    """Says that `word` is none of `known`, and which it may have been meant for."""
    folded = {name.casefold(): name for name in known}
    typed = str(word).casefold()
    near = get_close_matches(typed, folded, 1) or [name for name in folded if typed in name]
    choice = f"There are {listed(known, 30)}."
    advice = f"Did you mean {quoted(folded[near[0]])}?" if near else choice
    return f"There is no {kind} {quoted(word)}. {advice}"


def _challenge(name: str, entry: dict[str, Any]) -> Challenge:
    start = {key: option.parse(str(entry["start"].get(key, ""))) for key, option in OPTIONS.items()}
    goals = tuple(
        Goal(goal["measure"], comparison, goal[key])
        for goal in entry["goals"]
        for key, comparison in COMPARISONS.items()
        if key in goal
    )
    fixed = entry.get("fixed", [key for key in FIXABLE if key not in entry.get("free", FIXABLE)])
    title, task, moral = (" ".join(entry.get(key, "").split()) for key in KEYS[:3])
    axes = tuple(entry.get("axes", ()))
    return Challenge(name, title, task, moral or task, Settings(**start), goals, tuple(fixed), axes)


def _syntax_problem(error: tomllib.TOMLDecodeError) -> str:
    line = error.doc.split("\n")[error.lineno - 1].strip()
    if re.search(r"[=\[,]\s*[“”„‘’]", line):  # noqa: RUF001
        advice = 'Put text in straight quotes, like "this".'
    elif "twice" in error.msg or "overwrite" in error.msg:
        advice = "That name is used already: give each challenge, and each of its keys, only once."
    elif "\\" in line:
        advice = "Write a backslash twice."
    else:
        advice = f"{error.msg}. Check its quotes, commas and brackets, and write numbers like 0.9."
    return f"{quoted(line) if line else 'Its end'} cannot be read. {advice}"


def _check_entry(name: str, entry: Any) -> Problems:
    if not isinstance(entry, dict):
        yield (), "Begin each challenge with its own name in single brackets, like [my-first]."
        return
    if not re.fullmatch(r"[\w-]+", name):
        yield (), "Its name goes in links, so use only letters, digits, - and _."
    if name in built_in():
        yield (), "A built-in challenge has this name: choose another."
    strays = [key for key in entry if key not in KEYS]
    for key in strays:
        yield (key,), HINTS.get(key) or unknown("key", key, KEYS)
    for key in ("title", "task", "start", "goals"):
        if key not in entry and not get_close_matches(key, [each.lower() for each in strays]):
            yield (), f"It needs the key {quoted(key)}."
    for key in ("title", "task", "moral"):
        if key in entry and not (isinstance(entry[key], str) and entry[key].strip()):
            yield (key,), "It needs some text, in quotes."
    if "start" in entry:
        yield from _check_start(entry["start"])
    if "goals" in entry:
        yield from _check_goals(entry["goals"])
    yield from _check_lists(entry)


def _check_start(start: Any) -> Problems:
    if not isinstance(start, dict):
        yield ("start",), 'Write it like start = { data = "moons", trees = 50 }.'
        return
    if "data" not in start:
        yield ("start",), 'It needs the data, like data = "moons" or data = "houses.csv".'
    for key, value in start.items():
        if problem := _setting_problem(key, value):
            yield ("start", key), problem


def _setting_problem(key: str, value: Any) -> str | None:
    option = OPTIONS.get(key)
    if isinstance(option, Number):
        kind = "whole number" if isinstance(option.default, int) else "number"
        if not _is_number(value) or option.parse(str(value)) != value:
            return f"It must be a {kind} from {option.stops[0]:g} to {option.stops[-1]:g}."
    elif isinstance(option, Choice):
        known = [*ready_made(), *GENERATORS] if key == "data" else list(option.titles)
        if value not in known:
            return unknown("table or pattern" if key == "data" else "choice", value, known)
    elif key in KEYS:
        return "It belongs to the challenge itself, outside start."
    elif key == "target":
        return HINTS[key]
    else:
        ours = [name for name, parameter in PARAMETERS.items() if parameter == key]
        return f"Here it is called {quoted(ours[0])}." if ours else unknown("setting", key, OPTIONS)
    return None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _check_goals(goals: Any) -> Problems:
    if not (goals and isinstance(goals, list) and all(isinstance(goal, dict) for goal in goals)):
        yield ("goals",), 'Write it like goals = [{ measure = "test loss", at_most = 0.3 }].'
        return
    keys = ("measure", *COMPARISONS)
    for number, goal in enumerate(goals):
        if goal.keys() <= set(keys) and not ("measure" in goal and len(goal) > 1):
            yield ("goals", number), "A goal needs a measure, and at_most or at_least."
        is_share = (measure := MEASURES.get(str(goal.get("measure")))) and measure.is_share
        for key, value in goal.items():
            place = ("goals", number, key)
            if key not in keys:
                yield place, unknown("key", key, keys)
            elif key == "measure" or (isinstance(value, str) and value[:1].isalpha()):
                if value not in list(MEASURES):
                    yield place, unknown("measure", value, MEASURES)
            elif not _is_number(value):
                yield place, "It must be a number without quotes, like 0.9, or a measure's name."
            elif is_share and not 0 <= value <= 1:
                yield place, "It is a share from 0 to 1: write 0.9 for 90%."


def _check_lists(entry: dict[str, Any]) -> Problems:
    if "fixed" in entry and "free" in entry:
        yield ("free",), "Say either what is fixed or what is free, not both."
    for key in ("fixed", "free"):
        if not isinstance(names := entry.get(key, []), list):
            yield (key,), f'Write it like {key} = ["rate", "depth"].'
            continue
        for number, name in enumerate(names):
            if name in list(OPTIONS) and name not in FIXABLE:
                yield (key, number), f"Leave out {quoted(name)}: the data is always fixed."
            elif name not in FIXABLE:
                yield (key, number), unknown("setting", name, FIXABLE)
    match entry.get("axes"):
        case None:
            pass
        case [str(across), str(up)] if across != up:
            pass
        case _:
            yield ("axes",), 'Name two different columns, like axes = ["age", "fee"].'


def _check_data(challenge: Challenge, entry: dict[str, Any]) -> Problems:
    """Whether an entry that is well written suits its data."""
    suited = {"any data", "generated data", "classes"}
    if challenge.is_generated and challenge.axes:
        yield ("axes",), "Only a table has columns to choose from."
    if not challenge.is_generated:
        try:
            table = ready_table(challenge.start.data).prepared.dataset
        except DataError as error:
            yield ("start", "data"), str(error)
            return
        suited = {"any data", "amounts" if table.is_regression else "classes"}
        yield from _check_table(table, entry)
    for number, goal in enumerate(entry["goals"]):
        for key, name in goal.items():
            if name in MEASURES and MEASURES[name].suits not in suited:
                others = [other for other, measure in MEASURES.items() if measure.suits in suited]
                problem = f"{quoted(name)} is only for {MEASURES[name].suits}."
                yield ("goals", number, key), f"{problem} This data has {listed(others, 30)}."


def _check_table(table: Dataset, entry: dict[str, Any]) -> Problems:
    for option in GENERATOR_OPTIONS:
        if option.name in entry["start"]:
            yield ("start", option.name), "Only generated data has this setting."
    for number, column in enumerate(entry.get("axes", ())):
        if column == table.target_name:
            yield ("axes", number), f"{quoted(column)} is what the model predicts."
        elif column not in table.features:
            yield ("axes", number), unknown("usable column", column, list(table.features))
