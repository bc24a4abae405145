"""The code on a page of the manual, so that a test can run it."""

import re

from tests.support import ROOT


def python_blocks(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)
