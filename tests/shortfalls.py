"""Marks for right values that the classifier does not reach yet. docs/accuracy.md lists them."""

import pytest

UNDECIDED = pytest.mark.xfail(strict=True, reason="the right class is not probable enough")


def mark_undecided(*values):
    return pytest.param(*values, marks=UNDECIDED)
