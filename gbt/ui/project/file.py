"""A project that the visitor has opened. It stays with the table that came in it, or after it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

from gbt.data.dataset import Dataset
from gbt.data.errors import DataError
from gbt.data.schema import Schema
from gbt.projects.project import Project, open_project
from gbt.projects.results import RESULTS, SavedResults, saved_results
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.visitor import visitor


@dataclass(eq=False)
class ProjectFile:
    name: str
    content: bytes = field(repr=False)
    #: Whether its settings have been made the visitor's, who may then change them.
    is_taken_up: bool = False
    # Like a data set's, these two decide where results made from it are cached.
    private = True

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def project(self) -> Project:
        return open_project(self.content)

    @property
    def said(self) -> Schema:
        """How to read its table. Another table gets every guess too, but has its own categories."""
        said, schema = self.project.said, self.project.schema
        if self.project.table:
            return said
        columns = {name: replace(each, categories=None) for name, each in schema.columns.items()}
        return replace(schema, reading=said.reading, columns=columns)

    def results(self, dataset: Dataset) -> SavedResults | str | None:
        """Or else why they cannot be used, if it has any."""
        return remember(_results, self, dataset) if RESULTS in self.project.parts else None


def _results(file: ProjectFile, dataset: Dataset) -> SavedResults | str:
    try:
        return saved_results(file.project.parts[RESULTS], dataset)
    except DataError as error:
        return str(error)


def results_for(dataset: Dataset) -> SavedResults | None:
    """Only for the visitor's own table: work on public data is shared, and a file may lie."""
    upload = visitor().work.upload
    if not (dataset.private and upload and upload.draft.project):
        return None
    results = upload.draft.project.results(dataset)
    return results if isinstance(results, SavedResults) else None
