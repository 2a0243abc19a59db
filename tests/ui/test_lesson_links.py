from urllib.parse import parse_qsl, urlsplit

import anyio
import pytest
from starlette.responses import Response

from gbt.ui.lessons.course import LESSON
from gbt.ui.lessons.redirect import STUDIES_TO_LESSONS


def sent_on(address):
    """Where a request for this address is redirected, if anywhere."""
    parts, sent = urlsplit(address), []

    async def send(message):
        sent.append(message)

    request = {"type": "http", "path": parts.path, "query_string": parts.query.encode()}
    anyio.run(STUDIES_TO_LESSONS.cls(Response()), request, None, send)
    return dict(sent[0]["headers"]).get(b"location", b"").decode()


@pytest.mark.parametrize("study", ["algorithms", "variance"])
def test_a_link_to_a_study_opens_its_lesson_with_every_parameter(study):
    rest = "data=a%26b+%C3%A9.csv&variance_stage=30&tuning_rows=2000&stage=4"
    target = urlsplit(sent_on(f"/tuning?lesson=leaf&study={study}&{rest}"))
    assert target.path == "learn"
    assert dict(parse_qsl(target.query)) == dict(parse_qsl(rest)) | {"lesson": study}
    assert LESSON.parse(study) == study


@pytest.mark.parametrize("address", ["/tuning", "/tuning?study=search", "/compare?study=variance"])
def test_other_links_stay(address):
    assert not sent_on(address)


def test_saved_links_name_the_same_lessons():
    saved = {
        "": "A sum of trees",
        "descent": "Descent",
        "residual": "Residuals",
        "leaf": "Leaf steps",
        "shrinkage": "Shrinkage",
        "subsampling": "Subsampling",
        "histogram": "Histograms",
        "program": "Write it yourself",
        "challenges": "Challenges",
    }
    assert all(LESSON.titles[LESSON.parse(name)].endswith(title) for name, title in saved.items())
