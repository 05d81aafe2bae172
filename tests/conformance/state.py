#!/usr/bin/python3
"""Holds `rdscope state` against RenderDoc's replay, at every draw of some GL and Vulkan captures.

    state.py [--bin RDSCOPE] CAPTURE...

It needs RenderDoc's Python module (Debian's python3-renderdoc), a driver, and a display: run it under xvfb-run.
Releases number some Vulkan events differently, so draws are matched by their order.
"""

import argparse
import json
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import renderdoc as rd

STAGES = {
    "Vertex": rd.ShaderStage.Vertex,
    "Tessellation control": rd.ShaderStage.Tess_Control,
    "Tessellation evaluation": rd.ShaderStage.Tess_Eval,
    "Geometry": rd.ShaderStage.Geometry,
    "Fragment": rd.ShaderStage.Fragment,
}
# RenderDoc makes a GL window's images while it replays, and gives what it makes IDs from here on.
REPLAY_ONLY = 10**18
WINDOW = "window"

Facts = dict[str, object]


def draws(actions: list) -> list:
    nested = (draws(action.children) if action.children else [action] for action in actions)
    return [action for group in nested for action in group if action.flags & rd.ActionFlags.Drawcall]


def reference_facts(state: rd.PipeState, action: rd.ActionDescription, owner: dict[int, int]) -> Facts:
    def image(resource: rd.ResourceId) -> int | str:
        return WINDOW if int(resource) >= REPLAY_ONLY else owner.get(int(resource), int(resource))

    textures, constants = set(), set()
    for stage in STAGES.values():
        if int(state.GetShader(stage)) == 0:
            continue
        mapping = state.GetBindpointMapping(stage)
        used = {(point.bindset, point.bind + at) for point in mapping.readOnlyResources if point.used
                for at in range(point.arraySize if state.IsCaptureGL() else 1)}
        for bound in state.GetReadOnlyResources(stage):
            if (bound.bindPoint.bindset, bound.bindPoint.bind) in used:
                textures |= {image(it.resourceId) for it in bound.resources}
        for index, block in enumerate(state.GetShaderReflection(stage).constantBlocks):
            # On GL only a stage's active blocks are reflected, and `used` can be false for one that it reads.
            if block.bufferBacked and (state.IsCaptureGL() or mapping.constantBlocks[block.bindPoint].used):
                bound = state.GetConstantBuffer(stage, index, 0)
                constants.add((int(bound.resourceId), bound.byteOffset))

    targets = {f"Colour {at}": it for at, it in enumerate(state.GetOutputTargets())} | {"Depth": state.GetDepthTarget()}
    buffers = state.GetVBuffers()
    slots = {it.vertexBuffer for it in state.GetVertexInputs() if it.used and not it.genericEnabled}
    viewport = state.GetViewport(0)
    return {
        "shaders": {name: int(state.GetShader(stage)) for name, stage in STAGES.items() if int(state.GetShader(stage))},
        "targets": {name: image(it.resourceId) for name, it in targets.items() if int(it.resourceId)},
        "textures": textures - {0},
        "constant buffers": {it for it in constants if it[0]},
        "vertex buffers": {
            (slot, int(it.resourceId), it.byteOffset, it.byteStride)
            for slot, it in enumerate(buffers)
            if slot in slots and int(it.resourceId)
        },
        "index buffer": int(state.GetIBuffer().resourceId) if action.flags & rd.ActionFlags.Indexed else None,
        "viewport": [round(side, 2) for side in (viewport.x, viewport.y, viewport.width, viewport.height)],
    }


def reference(path: str) -> list[Facts]:
    rd.InitialiseReplay(rd.GlobalEnvironment(), [])
    capture = rd.OpenCaptureFile()
    result = capture.OpenFile(path, "", None)
    if result.OK():
        result, controller = capture.OpenCapture(rd.ReplayOptions(), None)
    if not result.OK():
        raise RuntimeError(f"RenderDoc cannot replay it: {result.Message()}")
    # A GL buffer texture or texture view stands for what it looks at.
    buffers_and_textures = {int(it.resourceId) for it in [*controller.GetBuffers(), *controller.GetTextures()]}
    owner = {
        int(it.resourceId): int(parent)
        for it in controller.GetResources()
        for parent in it.parentResources
        if it.type == rd.ResourceType.Texture and int(parent) in buffers_and_textures
    }
    facts = []
    for action in draws(controller.GetRootActions()):
        controller.SetFrameEvent(action.eventId, False)
        facts.append(reference_facts(controller.GetPipelineState(), action, owner))
    controller.Shutdown()
    return facts


def our_facts(report: dict, windows: set[int], wanted: Facts) -> Facts:
    def rows(title: str) -> list[dict]:
        return next((section["rows"] for section in report["sections"] if section["title"] == title), [])

    def resource(row: dict) -> int | str:
        return WINDOW if row["resource"]["id"] in windows else row["resource"]["id"]

    def read(kind: str, fact: Callable[[dict], object], theirs: set) -> set:
        # RenderDoc takes all that a SPIR-V entry point lists to be used, even if no instruction names it.
        bound = [row for row in rows("Resources") if row["resource"] and row["class"] == kind]
        return {fact(row) for row in bound if not row["unused"] or fact(row) in theirs}

    inputs = rows("Vertex input")
    slots = {row["numbers"]["slot"] for row in inputs if row["name"].startswith("Attribute") and not row["unused"]}
    viewport = next((row["value"] for row in rows("Viewports") if row["name"] == "Viewport"), "0, 0, 0, 0")
    return {
        "shaders": {row["name"]: resource(row) for row in rows("Shaders") if row["name"] in STAGES},
        "targets": {row["name"]: resource(row) for row in rows("Targets") if row["name"].startswith(("Colour", "Depth"))},
        "textures": read("resource", resource, wanted["textures"]),
        "constant buffers": read(
            "constants", lambda row: (resource(row), row["numbers"]["offset"]), wanted["constant buffers"]
        ),
        "vertex buffers": {
            (row["numbers"]["slot"], resource(row), row["numbers"]["offset"], row["numbers"]["stride"])
            for row in inputs
            if row["name"].startswith("Buffer") and row["numbers"]["slot"] in slots
        },
        "index buffer": next((resource(row) for row in inputs if row["name"] == "Indices"), 0),
        "viewport": [round(float(side), 2) for side in viewport.split(",")],
    }


def compare(binary: str, path: str) -> str:
    def ask(*arguments: str) -> list[dict]:
        return json.loads(subprocess.run([binary, *arguments, path, "--json"], check=True, capture_output=True).stdout)

    # A process for each capture, because a driver may crash under RenderDoc.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        expected = pool.submit(reference, path).result()
    eids = {row["eid"] for row in ask("events") if row["kind"] == "draw"}
    reports = [report for report in ask("state", "--all") if report["eid"] in eids]
    if len(reports) != len(expected) or not reports:
        raise RuntimeError(f"{len(reports)} draws, and RenderDoc has {len(expected)}")
    rows = (row for report in reports for section in report["sections"] for row in section["rows"])
    windows = {row["resource"]["id"] for row in rows if row["resource"] and row["resource"]["name"].startswith("Back Buffer")}
    for report, wanted in zip(reports, expected):
        for name, got in our_facts(report, windows, wanted).items():
            if wanted[name] is not None and got != wanted[name]:
                raise RuntimeError(f"event {report['eid']}: {name}: {got}, not {wanted[name]}")
    return f"{len(reports)} draws"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+")
    parser.add_argument("--bin", default="target/release/rdscope")
    arguments = parser.parse_args()
    failures = 0
    for path in arguments.captures:
        try:
            print(f"ok   {path}: {compare(arguments.bin, path)}", flush=True)
        except (RuntimeError, subprocess.CalledProcessError) as error:
            print(f"FAIL {path}: {error}", flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
