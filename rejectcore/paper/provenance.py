"""What made a result, so that it can be made again. It names no folder of the machine."""

import platform
from dataclasses import dataclass, field
from importlib.metadata import version

from rejectcore.version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas")


def versions() -> dict[str, str]:
    own = {"rejectcore": __version__, "python": platform.python_version()}
    return own | {library: version(library) for library in _LIBRARIES}


@dataclass(frozen=True, kw_only=True)
class Provenance:
    command: str
    seed: int
    label: str  # what a reader must know of the run's size; it stands on every figure
    wall_seconds: float
    processor_seconds: float
    resumed_tasks: int = 0  # their time is in neither figure
    data_digests: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=versions)
