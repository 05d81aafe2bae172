#!/usr/bin/python3
"""Holds the last value of a pixel's history against the picture, on every API. RenderDoc has histories only on Vulkan.

A history runs one pixel alone, and a picture runs whole draws, so the two reach their values by different paths.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

# As shares of the picture.
PIXELS = [(0.5, 0.5), (0.31, 0.62), (0.72, 0.37)]
# VkFormat's RGB8, RGBA8 and BGRA8, plain and sRGB.
BYTE_FORMATS = {23, 29, 37, 43, 44, 50}


def check(binary: str, device: list[str], path: Path) -> tuple[str, str]:
    """Gives "ok", "skip" or "FAIL", and what to say of it."""

    def ask(command: str, *flags: str):
        return json.loads(subprocess.run([binary, command, path, "--json", *device, *flags], check=True, capture_output=True).stdout)

    draws = [event["eid"] for event in ask("events", "--replay") if event["kind"] == "draw"]
    if not draws:
        return "skip", "it has no draw"
    event = ["--event", str(draws[-1])]
    with tempfile.TemporaryDirectory() as out:
        saved = ask("replay", *event, "--out", out)["saved"][0]
        picture = Image.open(saved["file"]).convert("RGB")
    if saved["texture"]["format"] not in BYTE_FORMATS:
        return "skip", "its last target does not hold bytes"

    compared = 0
    for u, v in PIXELS:
        pixel = int(u * picture.width), int(v * picture.height)
        rows = ask("history", *event, "--pixel", "{},{}".format(*pixel))
        # A multisampled picture is resolved, so it has no one sample's value.
        if not rows or rows[-1]["samples"]:
            continue
        colour = (rows[-1]["gpu_after"] or rows[-1]["after"])["colour"]
        last = tuple(round(255 * number) for number in colour[:3])
        if last != picture.getpixel(pixel):
            return "FAIL", f"pixel {pixel} at event {draws[-1]} ends as {last}, and the picture has {picture.getpixel(pixel)}"
        compared += 1
    return ("ok", f"{compared} pixels") if compared else ("skip", "nothing touches its pixels, or they are multisampled")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+", type=Path, help="files, or folders of them")
    parser.add_argument("--bin", default="target/release/rdscope")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    verdicts = []
    for given in arguments.captures:
        for path in sorted(given.glob("*.rdc")) if given.is_dir() else [given]:
            try:
                verdict, text = check(arguments.bin, ["--device", arguments.device], path)
            except subprocess.CalledProcessError as error:
                verdict, text = "FAIL", error.stderr.decode().strip()
            verdicts.append(verdict)
            print(f"{verdict:4} {path.parent.name}/{path.name}: {text}", flush=True)
    passed, failed, skipped = map(verdicts.count, ("ok", "FAIL", "skip"))
    print(f"last-value: {passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
