#!/usr/bin/python3
"""Holds rdscope's model and its uses of resources against RenderDoc's replay, on GL and Vulkan captures.

At every draw and dispatch, each field of RenderDoc's pipeline state is compared, or excused by name with its reason.
It needs RenderDoc's Python module (Debian's python3-renderdoc), a driver, and a display: run it under xvfb-run.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

sys.dont_write_bytecode = True

from pipeline import gl, reference, terms, uses, vulkan
from pipeline.pairing import Tally

# Where RenderDoc v1.24 is the one that is wrong, by capture and by the start of a difference's name.
MISTAKEN = {
    # Its uses give the window as the first draw's target, and its own state the texture that we give.
    "gl-resource-lifetimes": ["uses: our colour_target in glDrawElements"],
    # It discards an attachment that no subpass uses, and not one whose first layout is undefined. The specification says the opposite.
    "vk-discard-zoo": ["uses: their Discard in vkCmdBeginRenderPass", "uses: their Discard in vkCmdEndRenderPass", "uses: our discard in vkCmdBeginRenderPass"],
    # It renumbers the events after a draw whose count is indirect, and leaves their uses behind.
    "vk-indirect": ["uses: "],
    # A shader's entry point lists `blendTex`, and no instruction names it.
    "vk-zink-blender-viewport": ["uses: their Resource in vkCmdDraw"],
}


def compare(binary, path, recording):
    def ask(command, *flags):
        return json.loads(subprocess.run([binary, command, path, "--json", *flags], check=True, capture_output=True).stdout)

    # Replay settles the counts that only the GPU knows.
    events = ask("events", "--all")
    replay = ["--replay"] if any(event.get("provisional") for event in events) else []
    events = ask("events", "--all", *replay) if replay else events
    models = ask("state", "--all", "--model", "--descriptors", *replay)
    resources = ask("resources")
    capture = recording | {
        "windows": {row["id"] for row in resources if row["kind"] == "Back Buffer"},
        "resources": {row["id"]: row for row in resources},
        "is_gles": ask("info")["api"] == "OpenGL ES",
    }

    tally = Tally()
    tally.same("draws and dispatches", len(recording["work"]), len(models))
    if tally.differences:
        return tally
    for theirs, ours in zip(recording["work"], models):
        tally.eid = ours["eid"]
        tally.same("faults", [], ours["faults"])
        terms.work(tally, theirs["action"], ours)
        if theirs["state"]:
            (gl if recording["is_gl"] else vulkan).compare(tally, theirs["state"], ours, capture)
    uses.compare(tally, capture, events, models, ask("resources", "--all-uses", *replay))
    return tally


def check(arguments, path):
    """Gives "ok", "skip" or "FAIL", and what to say of it."""
    try:
        recording = reference.recording(path, arguments.recordings, arguments.draws)
    except reference.Unopened as cause:
        return "skip", f"RenderDoc cannot replay it: {cause}"
    except BrokenProcessPool:
        return "skip", "RenderDoc crashes on it"
    try:
        tally = compare(arguments.bin, path, recording)
    except subprocess.CalledProcessError as error:
        return "FAIL", error.stderr.decode().strip()
    for start in MISTAKEN.get(Path(path).stem, ()):
        tally.forget(start)
    if tally.differences:
        return "FAIL", "".join(f"\n       {line}" for line in tally.lines())
    sampled = sum(1 for work in recording["work"] if work["state"])
    return "ok", f"{sampled} of {len(recording['work'])} draws and dispatches, {tally.compared} values"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+", type=Path, help="files, or folders of them")
    parser.add_argument("--bin", default="target/release/rdscope")
    parser.add_argument("--recordings", default="target/renderdoc-state", help="where RenderDoc's answers are kept")
    parser.add_argument("--draws", type=int, default=400, help="of a frame with more, compare the state at a fixed sample of so many")
    arguments = parser.parse_args()
    verdicts = []
    for given in arguments.captures:
        for path in sorted(given.glob("*.rdc")) if given.is_dir() else [given]:
            verdict, text = check(arguments, str(path))
            verdicts.append(verdict)
            print(f"{verdict:4} {path.parent.name}/{path.name}: {text}", flush=True)
    passed, failed, skipped = map(verdicts.count, ("ok", "FAIL", "skip"))
    print(f"state: {passed} passed, {failed} failed, {skipped} skipped")
    # With no working RenderDoc, every capture would be skipped.
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
