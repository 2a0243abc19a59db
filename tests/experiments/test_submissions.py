from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbt.data.errors import DataError
from gbt.experiments.playground.submissions import submissions

CHOICES = {"challenge": "xor", "min_leaf": "2", "rate": "0.5"}
QUERY = urlencode(CHOICES)
LINK = f"https://gbt.example.edu/?{QUERY}"
ADA = "Ada Lovelace"


def students(text):
    return [(each.student, each.choices is not None) for each in submissions(text)]


@pytest.mark.parametrize(
    "line",
    [
        f"{ADA}, {LINK}",
        f"{ADA},{LINK},2026-03-01",
        f"{ADA};{LINK};",
        f"{ADA}\t{LINK}\t",
        f'"{ADA}","{LINK}"',
        f"3/1/2026 14:05:11\t{ADA}\t{LINK}",
        f"12. {ADA} - {LINK}.",
        f"| {ADA} | {LINK} |",
        f"> {ADA}: <{LINK}>",
        f"{ADA} ({LINK}).",
        f"{ADA} {LINK}<{LINK}>",
        f"{ADA}: [my solution]({LINK})",
        f"{ADA}: [{LINK}]({LINK})",
        f'{ADA} <a href="{LINK.replace("&", "&amp;")}">here</a>',
        f"{LINK}\t{ADA}",
        f"{ADA} localhost:8501/course/gbt/model?{QUERY}#top",
        f"{ADA} gbt.example.edu?{QUERY}",
        f"{ADA}, {LINK[:-12]}\r\n{LINK[-12:]}",
        f"{ADA} https://x.safelinks.protection.outlook.com/?url={quote(LINK, '')}&data=05%7C&r=0",
        f"{ADA} https://www.google.com/url?q=https://gbt.example.edu/?{quote(QUERY)}&sa=D",
        f"{ADA} https://urldefense.com/v3/__{LINK}__;!!Ab-c!dE$",
        f"{ADA} https://urldefense.proofpoint.com/v2/url?u=https-3A__gbt.edu_"
        "-3Fchallenge-3Dxor-26min-5Fleaf-3D2-26rate-3D0.5&d=Dw",
        f"Name\tLink\n{ADA}\t{LINK}",
        f"{ADA}:\n{LINK}",
    ],
)
def test_a_line_as_lecturers_have_it(line):
    [found] = submissions(line)
    assert (found.student, found.choices) == (ADA, CHOICES)


def test_the_commas_of_a_presenter_link_do_not_cut_it():
    [found] = submissions(f"http://a/?present=rate,depth&{QUERY}")
    assert found.choices.items() >= CHOICES.items()


def test_who_a_link_belongs_to():
    other = LINK.replace("xor", "tame")
    assert students(f"Ada, {LINK},{other} {LINK}1") == [("Ada", True)] * 3
    assert students(f'Ada\t"{LINK}\n{other}"\nBo\t\n{LINK}') == [
        *[("Ada", True), ("Ada", True), ("Bo", False), ("", True)]
    ]
    assert students(f"Links\n{LINK}\n{other}") == [("", True)] * 2
    assert students(f"Ada\n{LINK}\n{other}\n\n{LINK}") == [("Ada", True)] * 2 + [("", True)]
    assert students(f"Ng, Li (B2) <li@x.edu>: {LINK}") == [("Ng, Li (B2) <li@x.edu>", True)]
    assert students(f"Ada {LINK}\n20261234\n{other}") == [("Ada", True), ("20261234", True)]
    assert students(f"Ada Link\nBo {LINK}") == [("Ada Link", False), ("Bo", True)]


@pytest.mark.parametrize("text", ["Ada\n" * 1001, " ".join(f"{LINK}{n}" for n in range(1001))])
def test_too_many_are_refused(text):
    with pytest.raises(DataError, match="1,000"):
        submissions(text)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([LINK, "Ada", "http://[", "?", "a=1", *'\n\n\t ,"<>&%']), max_size=12)
)
def test_no_line_with_a_link_is_lost(pieces):
    text = "".join(pieces)
    linked = {n for n, line in enumerate(text.split("\n"), 1) if LINK in line}
    assert linked <= {each.line for each in submissions(text) if each.choices is not None}
