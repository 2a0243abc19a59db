"""What leaving columns out, or holding them to one direction, did to a model, in words."""

from gbt.data.phrases import amount, counted, listed
from gbt.experiments.model.constraints import Constraints
from gbt.experiments.model.costs import Cost


def cost_sentence(cost: Cost, constraints: Constraints, names: list[str]) -> str:
    columns = list(constraints.directions) or constraints.left_out
    named = (
        listed([names[c] for c in columns]) if len(columns) < 3 else counted(len(columns), "column")
    )
    act = f"Holding {named} to one direction" if constraints.directions else f"Leaving out {named}"
    free, constrained = amount(cost.free, 4), amount(cost.constrained, 4)
    if free == constrained:
        return f"{act} costs nothing: the lowest test loss stays at {free}."
    way = "raises" if cost.constrained > cost.free else "lowers"
    doubt = "more than luck explains" if cost.is_clear else "which could be luck"
    return f"{act} {way} the lowest test loss from {free} to {constrained}, {doubt}."
