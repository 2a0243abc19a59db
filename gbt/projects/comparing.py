"""A comparison of a file, as `gbt compare` prints it, reports it and keeps it."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from gbt.data.errors import DataError
from gbt.data.pieces.rows import Progress as Listener
from gbt.data.preparing import Prepared, prepare_table
from gbt.data.reading import content_of, read_cells, table_of
from gbt.data.schema import ReadOptions, Schema, column_name
from gbt.data.table import Table
from gbt.experiments.comparison.decision import Capacity, Costs, Goal, Threshold, goal_of
from gbt.experiments.comparison.plan import Request, capped_split
from gbt.experiments.comparison.results import Comparison, Outcome
from gbt.experiments.comparison.steps import Known, explain_models, score_split
from gbt.experiments.progress import Progress, last_result
from gbt.experiments.settings import Settings
from gbt.figures.comparison.decisions import decision_table, goal_text
from gbt.figures.comparison.report import html_report
from gbt.figures.comparison.scores import score_caption, score_table
from gbt.projects.project import Project, TableFile, is_project
from gbt.projects.results import RESULTS, results_part


@dataclass(frozen=True, eq=False)
class Compared:
    file: TableFile
    said: Schema
    table: Table
    prepared: Prepared
    found: Comparison
    goal: Goal

    def summary(self) -> str:
        found, dataset = self.found, self.prepared.dataset
        parts = [f"Predicting {dataset.target_name}.", score_table(found).to_string(index=False)]
        parts.append(score_caption(found))
        if self.goal != Threshold():
            decisions = decision_table(found, self.goal, dataset)
            parts += [decisions.to_string(index=False), goal_text(self.goal)]
        return "\n\n".join([*parts, found.verdict])

    def report(self, listener: Listener) -> str:
        found, dataset = self.found, self.prepared.dataset
        steps = explain_models(dataset, found.request, Known(found.outcomes))
        explained = replace(found, explanation=_followed(steps, listener))
        places = self.prepared.rows[found.test_rows]
        rows = self.table.frame.iloc[places].set_axis(places)
        return html_report(explained, dataset, rows, self.prepared.notes, self.goal)

    def project(self, with_table: bool) -> Project:
        """Its model is the tuned booster, whichever model won."""
        found, dataset = self.found, self.prepared.dataset
        booster = next(outcome for outcome in found.outcomes if outcome.name == "boosting")
        has_threshold = len(found.classes) == 2
        return Project.of(
            self.prepared,
            self.said,
            found.models[booster.title].estimator,
            settings=self._link(booster),
            threshold=found.threshold(booster, self.goal, dataset) if has_threshold else None,
            table=self.file if with_table else None,
            parts={RESULTS: results_part(found, dataset)} if with_table else {},
        )

    def _link(self, booster: Outcome) -> dict[str, str]:
        """The choices with which the dashboard asks for this comparison and this booster."""
        request, goal = self.found.request, self.goal
        settings = Settings(test=request.test_size, seed=request.seed)
        changed = asdict(settings.with_parameters(booster.parameters)).items()
        link = dict(sorted(changed - asdict(Settings()).items()))
        link |= {f"compare_{name}": True for name in request.extra_models}
        if isinstance(goal, Costs):
            link |= {"compare_goal": "costs", "compare_miss": goal.miss}
            link |= {"compare_false_alarm": goal.false_alarm}
        elif isinstance(goal, Capacity):
            link |= {"compare_goal": "capacity", "compare_cases": 1000 * goal.share}
            link |= {"compare_among": 1000}
        elif goal != Threshold():
            link |= {"compare_threshold": goal.value}
        return {name: str(value) for name, value in link.items()}


def compared(asked: Namespace, options: ReadOptions, listener: Listener) -> Compared:
    try:
        goal = goal_of(asked.miss, asked.false_alarm, asked.capacity, asked.threshold)
    except ValueError as error:
        raise DataError(str(error)) from error
    file = TableFile(asked.table.name, content_of(asked.table))
    if is_project(file.content):
        raise DataError("The file is a project, not a table: open it with `gbt FILE`.")
    listener("Reading the table", 0)
    cells = read_cells(file.content, options)
    names = list(cells.frame)
    said = Schema(options, task=asked.task, positive_class=asked.positive_class)
    for name in asked.leave_out:
        said = said.changed(column_name(names, name), role="unused")
    if asked.target is not None:
        said = said.changed(column_name(names, asked.target), role="target")
    table = table_of(cells, said)
    if asked.split_by is not None:
        if (name := column_name(names, asked.split_by)) == said.target:
            raise DataError("The target cannot also be what the rows are split by.")
        said = said.changed(name, role="time" if table.schema[name].type == "date" else "group")
        table = replace(table, schema=table.schema.changed(name, role=said[name].role))

    prepared = prepare_table(table, file.name)
    if goal != Threshold() and len(prepared.dataset.classes) != 2:
        raise DataError("A threshold needs a target with two classes.")
    request = Request(tuple(dict.fromkeys(asked.add)), test_size=asked.test_size, seed=asked.seed)
    found = _followed(score_split(capped_split(prepared.dataset, request), request), listener)
    return Compared(file, said, table, prepared, found, goal)


def _followed[Result](steps: Iterable[Progress | Result], listener: Listener) -> Result:
    def told(step: Progress | Result) -> Progress | Result:
        if isinstance(step, Progress):
            listener(step.doing or "Comparing", step.share)
        return step

    return last_result(map(told, steps))
