"""Marking a class's links beside only fitting their models: python -m benchmarks.marking"""

import random
import time
from dataclasses import replace
from urllib.parse import urlencode

from gbt.booster import warm_up
from gbt.data.generators import generate
from gbt.data.split import Split
from gbt.experiments.playground.submissions import submissions
from gbt.experiments.progress import last_result
from gbt.experiments.settings import Settings
from gbt.ui.links import as_link
from gbt.ui.playground.challenge_file import built_in
from gbt.ui.playground.marking import Attempt, attempt_of, class_table, link_table, run_attempts


def handed_in(n_links: int) -> list[tuple[str, Settings]]:
    """The built-in challenges in turn, each time with other settings that its rules allow."""
    rng, challenges, links = random.Random(n_links), list(built_in().values()), []
    for number in range(n_links):
        challenge = challenges[number % len(challenges)]
        free = "l2" if "rate" in challenge.fixed else "rate"
        changes: dict = {free: round(rng.uniform(0.01, 1), 4)}
        links.append((challenge.name, replace(challenge.start, **changes)))
    return links


def pasted(links: list[tuple[str, Settings]]) -> str:
    return "\n".join(
        f"Student {number // 8 + 1}, https://gbt.example/?challenge={name}&{urlencode(as_link(s))}"
        for number, (name, s) in enumerate(links)
    )


def marking_seconds(text: str) -> float:
    began, found = time.process_time(), submissions(text)
    attempts = tuple(a for each in found if isinstance(a := attempt_of(each, built_in()), Attempt))
    class_table(link_table(found, built_in(), last_result(run_attempts(attempts))))
    return time.process_time() - began


def fitting_seconds(settings: Settings) -> float:
    train = Split.of(generate(settings.data, settings.points), settings.test, 0).train
    began = time.process_time()
    settings.booster(train).fit(train.features.to_numpy(), train.target)
    return time.process_time() - began


def main() -> None:
    warm_up()
    print("| links | marking, CPU s | their fits alone, CPU s |\n|--:|--:|--:|")
    for links in map(handed_in, (5, 300)):
        marking, fitting = marking_seconds(pasted(links)), sum(fitting_seconds(s) for _, s in links)
        print(f"| {len(links)} | {marking:.2f} | {fitting:.2f} |")


if __name__ == "__main__":
    main()
