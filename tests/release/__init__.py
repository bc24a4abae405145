"""What each release offered and wrote. Later code may add to it, or give a step in CHANGELOG.md.

This folder holds 0.1.0, `v0_2/` what 0.2.0 added, and `v0_3/` what 0.3.0 saves. The tests use
public names only. The files in each `frozen/` come from the `freeze.py` beside it, run on that
release; when a test here fails, mend the code or take the changelog's step, because the files are
what users already have.
"""
