"""How long the package and the command take to start."""

import subprocess
import sys

from benchmarks.harness import both, race, report


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


if __name__ == "__main__":
    library, command, theirs = race(
        python("-c", "import rejectcore; rejectcore.roc_rule"),
        python("-m", "rejectcore", "--help"),
        python("-c", "import sklearn.metrics"),
    )
    for work, ours in (("import and first use", library), ("rejectcore --help", command)):
        report(
            f"{work}: time of importing sklearn.metrics", ours / theirs, detail=both(ours, theirs)
        )
