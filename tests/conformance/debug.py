#!/usr/bin/python3
"""Holds the shader debugger's outputs against a driver's pixels, in RenderDoc's VK_Shader_Debug_Zoo.

Each instance of each draw there is one test, whose fragment writes its result into a target of floats.
"""

import argparse
import json
import math
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Test n of a marker's mth draw is at 4n + 1, 4m + 1.
CELL = 4
TESTS_IN_DRAW = 256
RGBA32_FLOAT = 109
# Of a value's size, or of 1 if that is larger.
TOLERANCE = 1e-5
EXCUSED_TOLERANCE = 1 / 255

# Where the two may differ: the reason, and the tests by their markers.
EXCUSED: dict[str, dict[str, list[int]]] = {
    "lavapipe filters 8-bit texels in 8 bits, and the cpu device in floats": {"GLSL1 tests": [33, 34]},
}


@dataclass
class Test:
    marker: str
    number: int
    ours: list[float]
    theirs: list[float]

    def agrees(self, tolerance: float = TOLERANCE) -> bool:
        def is_close(ours: float, theirs: float) -> bool:
            return math.isnan(ours) and math.isnan(theirs) or math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)

        return len(self.ours) == len(self.theirs) and all(map(is_close, self.ours, self.theirs))

    def excuse(self) -> str | None:
        if not self.agrees(EXCUSED_TOLERANCE):
            return None
        return next((reason for reason, tests in EXCUSED.items() if self.number in tests.get(self.marker, [])), None)


def ask(binary: str, command: str, path: Path, *flags: str) -> Iterator[Any]:
    """Gives each JSON document that a command prints."""
    text = subprocess.run([binary, command, path, "--json", *flags], check=True, capture_output=True, text=True).stdout
    while text := text.lstrip():
        document, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield document


def tests_of(binary: str, device: list[str], path: Path) -> Iterator[Test]:
    marker, row = "", 0
    for event in next(ask(binary, "events", path)):
        if event["kind"] == "region":
            marker, row = event["name"], 0
        if event["kind"] != "draw":
            continue
        place = ["--event", str(event["eid"])]
        with tempfile.TemporaryDirectory() as out:
            replayed = next(ask(binary, "replay", path, *place, *device, "--raw", "--out", out))
            if replayed["device"]["backend"] == "cpu":
                sys.exit("it needs a Vulkan driver: the cpu device cannot be held against itself")
            saved = replayed["saved"][0]
            texels = Path(saved["file"]).read_bytes()
        if saved["texture"]["format"] != RGBA32_FLOAT:
            continue
        pixels = [(CELL * test + 1, CELL * row + 1) for test in range(event["instances"])]
        traces = ask(binary, "debug", path, *place, "--device", "cpu", *(f"--pixel={x},{y}" for x, y in pixels))
        for test, ((x, y), trace) in enumerate(zip(pixels, traces, strict=True)):
            theirs = struct.unpack_from("<4f", texels, 16 * (y * saved["texture"]["width"] + x))
            ours = [float(number) for output in trace["outputs"][:1] for number in output["value"]]
            yield Test(marker, row * TESTS_IN_DRAW + test, ours, list(theirs))
        row += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+", type=Path)
    parser.add_argument("--bin", default="target/release/rdscope")
    parser.add_argument("--device", help="the driver's, as `rdscope devices` names it")
    arguments = parser.parse_args()
    device = ["--device", arguments.device] if arguments.device else []
    verdicts: Counter[str] = Counter()
    for path in arguments.captures:
        try:
            for test in tests_of(arguments.bin, device, path):
                verdict = "ok" if test.agrees() else "skip" if test.excuse() else "FAIL"
                verdicts[verdict] += 1
                if verdict != "ok":
                    print(f"{verdict} {test.marker} {test.number}: {test.excuse() or f'{test.ours}, and the driver has {test.theirs}'}", flush=True)
        except subprocess.CalledProcessError as error:
            verdicts["FAIL"] += 1
            print(f"FAIL {path.name}: {error.stderr.strip()}")
    print(f"debug: {verdicts['ok']} passed, {verdicts['FAIL']} failed, {verdicts['skip']} excused")
    return 1 if verdicts["FAIL"] or not verdicts["ok"] else 0


if __name__ == "__main__":
    sys.exit(main())
