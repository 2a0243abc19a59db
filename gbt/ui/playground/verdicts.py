"""The verdict on a visitor's choices. The banner and a class's marks both come from it."""

from gbt.data.errors import DataError
from gbt.experiments.playground.challenges import COLUMNS, Challenge, Outcome, Verdict
from gbt.ui.controls import SETTINGS_OPTIONS, current_data, current_settings
from gbt.ui.model.fits import Recipe, current_exhibit
from gbt.ui.player.fits import Status, fitted
from gbt.ui.player.selection import choose_pair, selected

LABELS = {option.name: option.label.lower() for option in SETTINGS_OPTIONS} | {COLUMNS: "columns"}


def hold_axes(challenge: Challenge) -> tuple[str, ...]:
    """Makes the challenge's two columns the visitor's pair, since no link carries one."""
    if not challenge.axes or current_settings().data != challenge.start.data:
        return ()
    choose_pair(current_data(), challenge.axes)
    return challenge.axes


def verdict_on(challenge: Challenge, status: Status = None) -> Verdict:
    """Of the very model that the challenge's page shows."""
    settings = current_settings()
    if broken := challenge.broken_rules(settings):
        return Verdict(broken=broken)
    if challenge.page == "playground":
        hold_axes(challenge)
        scatter = selected(current_data(), settings).scatter
        return challenge.judge(Outcome.of_run(fitted(scatter, settings, status)))
    exhibit = current_exhibit()
    if not isinstance(recipe := exhibit.origin, Recipe):
        raise DataError("A model from a file does not count: remove the file in the sidebar.")
    if COLUMNS in challenge.fixed and recipe.constraints.rules:
        return Verdict(broken=(COLUMNS,))
    return challenge.judge(Outcome.of_exhibit(exhibit, *recipe))


def changed(verdict: Verdict) -> str:
    return ", ".join(LABELS[name] for name in verdict.broken)
