"""A tab's input as a few strings of bytes, named by their content so that none is sent twice."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gbt.data.drawing import as_points, drawn
from gbt.data.errors import DataError
from gbt.data.files.workbooks import sheet_names
from gbt.data.schema import ReadOptions, Schema
from gbt.ui.comparison.second_file import SecondFile
from gbt.ui.data.upload import Draft, take
from gbt.ui.model.files import ModelFile
from gbt.ui.project.file import ProjectFile
from gbt.ui.runtime.work import Work

#: A tab may outlive the release that packed its work, so a change here needs a migration.
VERSION = 1
INDEX = "index"


def pack(work: Work) -> dict[str, bytes]:
    parts: dict[str, bytes] = {}

    def part(content: bytes, kind: str = "") -> str:
        # Python remembers the hash of bytes, so a large file is read only once.
        parts[name := f"{kind}{hash(content) % 2**64:x}"] = content
        return name

    def file(draft: Draft) -> dict[str, Any]:
        known: dict[str, Any] = {"name": draft.file_name, "is_bundled": draft.is_bundled}
        if project := draft.project:
            known["project"] = project.name, part(project.content), project.is_taken_up
        return known | {"content": part(draft.content), "schema": draft.said.as_dict()}

    index: dict[str, Any] = {}
    if work.upload:
        index["upload"] = file(work.upload.draft)
    draft, is_taken = work.draft, work.upload and work.upload.draft is work.draft
    if draft and (draft.content or draft.is_waiting) and not is_taken:
        index["draft"] = file(draft)
    if second := work.second_file:
        index["second_file"] = second.name, part(second.content), second.options.keywords()
    if model := work.model_file:
        index["model_file"] = model.name, part(model.content)
    if "drawn" in work.own_data:
        index["drawing"] = part(as_points(work.own_data["drawn"]).astype("<f8").tobytes())
    if work.pin:
        index["pin"] = part(work.pin)
    if index or work.solved:
        index |= {"solved": sorted(work.solved), "private_choices": work.private_choices}
        part(json.dumps({"version": VERSION, **index}).encode(), INDEX)
    return parts


def unpack(work: Work) -> None:
    """A table that no longer reads is left as a draft with its error. It may be called again."""
    part: Callable[[str], bytes] = work.parts.__getitem__
    index = json.loads(next(part(name) for name in work.parts if name.startswith(INDEX)))
    if index["version"] != VERSION:
        raise DataError("It was kept by a later release of the dashboard.")

    def draft(file: dict[str, Any]) -> Draft:
        said = Schema.from_dict(file["schema"])
        kept = Draft(part(file["content"]), file["name"], file["is_bundled"], said)
        if "project" not in file:
            return kept
        name, content, is_taken_up = file["project"]
        return replace(kept, project=ProjectFile(name, part(content), is_taken_up))

    work.solved, work.private_choices = set(index["solved"]), index["private_choices"]
    if "pin" in index:
        work.pin = part(index["pin"])
    if "model_file" in index:
        name, content = index["model_file"]
        work.model_file = ModelFile(name, part(content))
    if "drawing" in index:
        work.own_data["drawn"] = drawn(np.frombuffer(part(index["drawing"]), "<f8").tolist())
    for name in ("upload", "draft"):
        if name in index:
            take(work, draft(index[name]))
    if "second_file" in index:
        name, content, options = index["second_file"]
        sheets = sheet_names(part(content))
        work.second_file = SecondFile(name, part(content), sheets, ReadOptions(**options))
