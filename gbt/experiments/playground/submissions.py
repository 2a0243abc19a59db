"""Finds names and links in what a lecturer pastes. A link is only ever read, never opened."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from gbt.data.errors import DataError

MOST_LINES = MOST_LINKS = 1000
MOST_CHARACTERS = 500_000

_START = r"https?://|(?<![\w./:-])[\w./:~-]*+\?(?=\w+=)"
#: Up to a space, a bracket or a cell's end, or to where the next one begins.
LINK = re.compile(rf"""(?:{_START})(?:(?![(\[]https?://)[^\s<>"|,;\]])*""", re.I)
#: What an e-mail's line break left of a link.
REST_OF_LINK = re.compile(r"(?=[^&=]*[&=]|\d{1,3}>?$)[\w.%+&=-]+>?")
HEADING = re.compile(r"(.*, )?(your |full )?(name|student|link|url|solution|timestamp)s?\b", re.I)
DATE = re.compile(r"\[?\d+[-/.]\d+[-/.]\d+[\d\s:.TZ+-]*([AP]M)?( GMT\S*)?\]?|\d+:\d+(:\d+)?", re.I)
AROUND_A_NAME = " \"'<>|:=*•–—-→"


class Submission(NamedTuple):
    #: From 1.
    line: int
    #: Empty if the line has none.
    student: str
    #: What the link says, or None if the line has no link.
    choices: dict[str, str] | None


def submissions(text: str) -> list[Submission]:
    """One for each link. Links under a line with only a name are that student's."""
    lines = re.split(r"\r\n?|\n", text.rstrip())
    if len(lines) > MOST_LINES or len(text) > MOST_CHARACTERS:
        limit = f"{MOST_LINES:,} lines and {MOST_CHARACTERS:,} characters"
        raise DataError(f"Up to {limit} are marked at once: paste the class in parts.")
    found: list[Submission] = []
    above = ""
    for number, line in _rejoined(lines):
        links, student = LINK.findall(line), _name(LINK.split(line))
        if not links:
            is_heading = not found and HEADING.match(student)
            if student and not is_heading:
                found.append(Submission(number, student, None))
            # An empty cell after a name says that nothing was handed in.
            above = "" if is_heading or line.endswith(("\t", ",", ";")) else student
            continue
        if student:
            above = student if line.count('"') % 2 else ""  # A spreadsheet's cell of several lines.
        elif above and found[-1].choices is None:
            found.pop()
        distinct = {tuple(_choices(link).items()): None for link in links}
        found += [Submission(number, student or above, dict(each)) for each in distinct]
    if len(found) > MOST_LINKS:
        raise DataError(f"Up to {MOST_LINKS:,} links are marked at once: paste the class in parts.")
    return found


def _rejoined(lines: list[str]) -> list[tuple[int, str]]:
    """Numbered, and without what e-mail and web pages do to a link."""
    joined: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        line = re.sub(r"[\u200b\u2060\ufeff\xad]", "", line).lstrip("> ").rstrip(" ")
        line = re.sub(r"&(?:amp;|#0?38;)+", "&", line)
        line = re.sub(r"https://urldefense\.\w+/v3/__(\S{1,4000}?)__;[^\s$]*\$?", r"\1", line)
        line = re.sub(r"(?<=[?&]present=)\w+(,(?!http)\w+)+", "", line)  # Its commas end no cell.
        last_word = joined[-1][1].replace("\t", " ").rpartition(" ")[2] if joined else ""
        if "?" in last_word and REST_OF_LINK.fullmatch(line):
            joined[-1] = joined[-1][0], joined[-1][1] + line
        else:
            joined.append((number, line))
    return joined


def _name(around_links: list[str]) -> str:
    """From the words before the first link or, lacking those, after the last."""
    for words in (around_links[0], around_links[-1]):
        words = re.sub(r"^\s*\d{1,3}[.)]\s|<a\s[^<>]*$|</?\w{1,2}>|\[[^\[\]]*\]\($", "", words)
        cells = [cell.strip(AROUND_A_NAME) for cell in re.split(r"[\t,;|]", words)]
        name = ", ".join(c for c in cells if re.search(r"\w", c) and not DATE.fullmatch(c))
        if name := " ".join(name.split()).lstrip(")].").rstrip("([").strip(AROUND_A_NAME):
            # An address in angle brackets has lost its closing one.
            return name + ">" * (name.count("<") > name.count(">"))
    return ""


def _choices(link: str, depth: int = 3) -> dict[str, str]:
    """As the dashboard reads them: of a name that comes twice, the last. Any host will do."""
    query = link.rstrip(".:!?)}'’”»*…。").partition("#")[0].partition("?")[2]
    choices = dict(parse_qsl(query, keep_blank_values=True))
    if "challenge" not in choices and depth:
        # A mail filter's link holds the real one. Proofpoint writes - for % and _ for /.
        for inner in choices.values():
            if re.match(r"https?-3A__", inner):
                inner = unquote(inner.replace("_", "/").replace("-", "%"))
            if re.match(r"https?://", inner):
                return _choices(inner, depth - 1)
    return choices
