"""What the user has said about each data set. None of it follows them to another, unless asked."""

from dataclasses import dataclass, field, replace
from typing import Any

from rejectcore.core import Cases
from rejectcore.core.setting import NONE
from rejectcore.dashboard.link import BY_HAND, SIMULATED, SIMULATION, UPLOADED
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.deploy.policy import Policy
from rejectcore.io.meaning.examples import DIGITS_KEY, EXAMPLES, PAYMENTS_KEY


@dataclass
class Loaded:
    """A policy file that the user has opened."""

    name: str
    policy: Policy
    in_use: bool = True
    is_restored: bool = False  # whether its settings have been given to the user's data


@dataclass(eq=False)
class Workspace:
    """One data set's columns, task, way in and settings."""

    values: dict[str, Any] = field(default_factory=dict)  # by their names in a link
    title: str = ""  # a file's name
    fingerprint: str = ""  # of a file's content
    file: OpenFile | None = None  # while it is open
    saved_columns: dict[str, Any] = field(default_factory=dict)  # while it is not
    cases: Cases | None = None  # a lesson's
    policy: Loaded | None = None
    awaited_policy: str | None = None  # the name of one that was loaded before a reload
    # Thresholds mean nothing on another score, so each pair knows its own.
    todays_score: str | None = None
    is_other_score: bool = False
    hand_score: tuple[str, str] | None = None  # with its direction

    @property
    def data(self) -> str:
        return str(self.values.get("data", SIMULATED))

    @property
    def columns(self) -> dict[str, Any]:
        """How the data is read, as the flags would say it."""
        return self.file.options() if self.file else self.saved_columns

    @property
    def has_amounts(self) -> bool:
        amount = self.file.choices.amount if self.file else self.saved_columns.get("amount")
        return self.data == PAYMENTS_KEY or (self.data == UPLOADED and amount not in (None, NONE))

    @property
    def defers(self) -> bool:
        """Whether the model answers or defers. Of the user's own file, they say so."""
        return bool(self.data == DIGITS_KEY or (self.data == UPLOADED and self.values.get("defer")))

    @property
    def portable(self) -> dict[str, Any]:
        """The settings that could also hold for other data."""
        own = ("data", "defer", *SIMULATION, *BY_HAND)
        return {
            name: value
            for name, value in self.values.items()
            if name not in own and value is not None
        }

    def copy(self) -> "Workspace":
        return replace(self, values=dict(self.values))

    def open(self, file: OpenFile) -> None:
        file.take(self.saved_columns | {"defer": self.defers})
        self.file, self.title = file, file.name

    def close(self) -> None:
        """Lets go of the file's bytes, and keeps what was said about it."""
        self.saved_columns, self.file = self.columns, None


@dataclass(eq=False)
class Desk:
    """One browser tab's workspaces."""

    current: Workspace = field(default_factory=Workspace)
    others: dict[str, Workspace] = field(default_factory=dict)  # those that were left, by `_key`
    upload: Workspace | None = None  # the one of the user's latest file
    earlier: Workspace | None = None  # whose settings are on offer
    # From a link that names no one data set. The first file that is opened takes its settings.
    unclaimed: Workspace | None = None
    own: Workspace | None = None  # the user's, while an example of a lesson or the paper is open

    def choose(self, data: str) -> None:
        """Goes to one of the data sets in the list."""
        if data == self.current.data and self.own:
            return
        self.end_visit()
        wanted = Workspace({"data": data})
        if data == UPLOADED and self.upload:
            wanted = self.upload
        elif _key(wanted) == _key(self.current):
            wanted = self.current
        self._go_to(self.others.get(_key(wanted), wanted))
        self.current.values["data"] = data

    def open(self, file: OpenFile, fingerprint: str, *, go: bool = True) -> None:
        """The same content finds its workspace again, whatever the file is called."""
        self.end_visit()
        self.close_upload()
        found = Workspace({"data": UPLOADED}, fingerprint=fingerprint)
        known = self.others | {_key(self.current): self.current}
        if _key(found) in known:
            found = known[_key(found)]
        elif linked := self.unclaimed:
            found.values |= {name: linked.values.get(name) for name in (*linked.portable, "defer")}
            found.values |= {name: linked.values[name] for name in linked.values.keys() & BY_HAND}
            found.saved_columns, found.awaited_policy = linked.columns, linked.awaited_policy
        found.open(file)
        self.upload = self.others[_key(found)] = found
        if go:
            self._go_to(found)
        self.unclaimed = None

    def close_upload(self) -> None:
        if self.upload:
            self.upload.close()

    def _go_to(self, wanted: Workspace) -> None:
        left = self.current
        if wanted is left:
            return
        if left.policy and not left.policy.is_restored:  # it was waiting for data
            wanted.policy, left.policy = left.policy, None
        if left is self.unclaimed and left.data != UPLOADED:
            self.unclaimed = None
        self.others[_key(left)], self.current = left, wanted
        self.earlier = left if left.portable else self.earlier

    @property
    def offer(self) -> Workspace | None:
        """Earlier settings, for a data set that has none yet and could take them."""
        current, earlier = self.current, self.earlier
        if earlier is None or earlier is current or current.portable or self.own:
            return None
        if current.data == UPLOADED:
            return earlier if current.file else None
        is_alike = (earlier.defers, earlier.has_amounts) == (current.defers, current.has_amounts)
        return earlier if is_alike else None

    def take_offer(self) -> None:
        """A file takes the earlier file's columns too, if it has all of them."""
        if (earlier := self.offer) is None:
            return
        current = self.current
        current.values |= earlier.portable
        current.todays_score = earlier.todays_score
        if current.data == SIMULATED and isinstance(current.values.get("prior"), float):
            current.values["sim_prior"] = current.values["prior"]
        if current.file:
            current.values["defer"] = earlier.defers or None
            if earlier.data == UPLOADED and current.file.has_columns(earlier.columns):
                current.file.take(earlier.columns | {"defer": earlier.defers})

    def visit(self, example: Workspace) -> None:
        self.own, self.current = self.own or self.current, example

    def end_visit(self) -> None:
        self.own, self.current = None, self.own or self.current


def _key(workspace: Workspace) -> str:
    """Examples that differ only in their score are one data set."""
    example = EXAMPLES.get(workspace.data)
    return example.file if example else f"{workspace.data} {workspace.fingerprint}"
