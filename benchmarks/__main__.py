"""Every benchmark, each in a process of its own so that none inherits another's memory."""

import subprocess
import sys

for name in sys.argv[1:] or [
    "library",
    "inference",
    "files",
    "long_files",
    "apply",
    "start",
    "dashboard",
    "deferral",
    "amounts",
    "what_if",
]:
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
