"""One line on the tests that were skipped. Usage: python -m tests.not_run RESULTS.xml ..."""

import re
import sys
from collections import Counter
from xml.etree import ElementTree


def last_line(results):
    """Each reason says what is needed and how to get it. A skipped file counts as one test."""
    cases = [case for path in results for case in ElementTree.parse(path).iter("testcase")]
    skips = (each for case in cases for each in case.iter("skipped"))
    texts = (f"{each.get('message')} {each.text}" for each in skips)
    reasons = Counter(re.search(r"needs .*?(?= /|'\)|\"\)|$)|$", text)[0] for text in texts)
    if any(each.get("message") == "collection failure" for case in cases for each in case):
        return (
            "Not run: the tests of a file that could not be imported, and perhaps others; see "
            "above."
        )
    if not reasons:
        return f"All {len(cases):,} tests ran."
    parts = (
        f"{count} that {reason.replace('needs', 'need', 1)}"
        for reason, count in reasons.most_common()
    )
    return f"Not run: {'; '.join(parts)}."


if __name__ == "__main__":
    print(last_line(sys.argv[1:]))
