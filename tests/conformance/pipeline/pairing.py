"""Pairs each field of RenderDoc's with a value of ours. A field that is neither compared nor excused is a failure."""

import math
from collections import Counter
from contextlib import contextmanager


def alike(theirs, ours):
    if isinstance(theirs, (list, tuple)) and isinstance(ours, (list, tuple)):
        return len(theirs) == len(ours) and all(map(alike, theirs, ours))
    if isinstance(theirs, float) and ours is None:
        # JSON has no infinity or NaN.
        return not math.isfinite(theirs)
    if isinstance(theirs, float) and isinstance(ours, (int, float)):
        return math.isclose(theirs, ours, rel_tol=1e-6, abs_tol=1e-9)
    return theirs == ours


class Tally:
    """The values that were compared in one capture, and the first difference in each field."""

    def __init__(self):
        self.eid = 0
        self.compared = 0
        self.differences = Counter()
        self.first = {}

    def same(self, path, theirs, ours):
        self.compared += 1
        if not alike(theirs, ours):
            self.differences[path] += 1
            self.first.setdefault(path, f"event {self.eid} has {ours}, and RenderDoc {theirs}")

    @contextmanager
    def struct(self, path, theirs):
        struct = Struct(self, path, theirs)
        yield struct
        unpaired = sorted(theirs.keys() - struct.paired)
        assert not unpaired, f"nothing is said of {path}.{unpaired}"

    def forget(self, start):
        """Excuses the differences whose names start so. An excuse that is not needed is a difference itself."""
        paths = [path for path in self.differences if path.startswith(start)]
        self.same(f"the excuse for {start}", True, bool(paths))
        for path in paths:
            del self.differences[path]

    def lines(self):
        return [f"{path} ({count}×): {self.first[path]}" for path, count in self.differences.items()]


class Struct:
    def __init__(self, tally, path, theirs):
        self.tally = tally
        self.path = path
        self.theirs = theirs
        self.paired = set()

    def __getitem__(self, field):
        """Their value, for a comparison of the caller's own."""
        self.paired.add(field)
        return self.theirs[field]

    def same(self, field, ours, read=lambda theirs: theirs, when=True):
        """`read` puts their value into our terms. `when` is false where it has no effect, or they do not know it."""
        theirs = self[field]
        if when:
            self.tally.same(f"{self.path}.{field}", read(theirs), ours)

    def holds(self, name, theirs, ours):
        self.tally.same(f"{self.path}.{name}", theirs, ours)

    def excuse(self, *fields, because):
        assert because
        self.paired.update(fields)

    def struct(self, field):
        return self.tally.struct(f"{self.path}.{field}", self[field])

    def item(self, field, index):
        return self.tally.struct(f"{self.path}.{field}[]", self[field][index])
