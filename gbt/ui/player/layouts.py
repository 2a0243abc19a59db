"""The player's other layouts. Their pictures come as answers to questions, apart from the run."""

from collections.abc import Callable, Mapping
from functools import partial

from gbt.experiments.playground.cuts import Training
from gbt.experiments.playground.scatter import Scatter
from gbt.experiments.settings import Settings
from gbt.ui.player.fits import fitted
from gbt.ui.player.inside import answer_inside
from gbt.ui.player.payload import Part, pack
from gbt.ui.player.rivals import answer_rival, entrants
from gbt.ui.runtime.cache import remember
from gbt.ui.runtime.questions import Question, offer

#: Parts of the view, by their names in links, that a page sets for itself.
Scene = Mapping[str, object]


def layouts_part(
    scatter: Scatter, settings: Settings, loss: str = "squared_error", scene: Scene | None = None
) -> Part:
    """Offers the answers about this run, and gives what its message must say of them."""
    points = f"{scatter.train.digest[:16]} {scatter.test.digest[:16]} {settings.seed}"
    offer("rival", _only_about(points, partial(answer_rival, scatter, settings.seed)))
    offer("inside", _only_about(points, partial(_inside, scatter, settings, loss)))
    has_plane = scatter.train.features.shape[1] == 2
    layouts = {"points": points, "entrants": entrants(scatter) if has_plane else []}
    return {"layouts": layouts, "scene": {name: str(text) for name, text in (scene or {}).items()}}


def _inside(scatter: Scatter, settings: Settings, loss: str, question: Question) -> bytes:
    run = fitted(scatter, settings, loss=loss if scatter.train.is_regression else "")
    return answer_inside(run, remember(Training.of, run), question)


def _only_about(subject: str, answer: Callable[[Question], bytes]) -> Callable[[Question], bytes]:
    """While a slider is dragged, the browser may still show an earlier run than the server has."""
    return lambda question: answer(question) if question.get("about") == subject else pack({})
