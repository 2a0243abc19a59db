"""What belongs to one browser tab. It outlasts the tab's connections, and a secret finds it."""

import secrets
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from gbt.data.dataset import Dataset

if TYPE_CHECKING:
    from gbt.ui.comparison.second_file import SecondFile
    from gbt.ui.data.upload import Draft, Upload
    from gbt.ui.model.files import ModelFile
    from gbt.ui.runtime.jobs import Job


@dataclass(eq=False)
class Shelf:
    """The results that cache.py keeps for one owner, and those that are being computed."""

    results: dict[Hashable, Any] = field(default_factory=dict)
    under_way: dict[Hashable, threading.Event] = field(default_factory=dict)


@dataclass(eq=False)
class Work:
    #: Known only to the tab, and never part of an address.
    secret: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)

    #: The "drawn" and the "uploaded" data.
    own_data: dict[str, Dataset] = field(default_factory=dict)
    draft: Draft | None = None
    upload: Upload | None = None
    second_file: SecondFile | None = None
    model_file: ModelFile | None = None
    pin: bytes | None = None
    solved: set[str] = field(default_factory=set)
    #: Choices that no link may show, such as the names of columns.
    private_choices: dict[str, str] = field(default_factory=dict)
    #: All of the above as the browser keeps it, and whether that is yet to be unpacked.
    parts: dict[str, bytes] = field(default_factory=dict, repr=False)
    is_packed: bool = False
    #: False if the browser has said that it cannot keep them.
    has_copy: bool = True

    jobs: dict[Hashable, Job[Any]] = field(default_factory=dict)
    shelf: Shelf = field(default_factory=Shelf)

    n_connections: int = 0
    #: When it last lost a connection, and whether the tab said that it was closing or reloading.
    left_at: float = field(default_factory=time.monotonic)
    is_closed: bool = False


#: By secret.
WORKS: dict[str, Work] = {}
#: Those that have held something private, until they are really gone.
WITH_INPUT: WeakSet[Work] = WeakSet()


def is_crowded() -> bool:
    """Whether more tabs are connected than one person would have open."""
    return sum(work.n_connections > 0 for work in WORKS.copy().values()) > 4
