"""Records what RenderDoc's replay says of a capture, as plain data: its state at each draw and dispatch, and its uses."""

import enum
import gzip
import hashlib
import multiprocessing
import os
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import renderdoc as rd

# The layouts of every image, and what shaders printed: results of running the frame, which are slow to copy.
NOT_RECORDED = {("VKState", "images"), ("VKState", "shaderMessages")}
GL_SHADERS = "vertexShader tessControlShader tessEvalShader geometryShader fragmentShader computeShader".split()
# Each array of slots, with the declarations that name them.
GL_SLOTS = {"textures": "readOnlyResources", "samplers": "readOnlyResources", "uniformBuffers": "constantBlocks"}
GL_SLOTS |= dict.fromkeys(("images", "shaderStorageBuffers", "atomicBuffers"), "readWriteResources")
WORK = rd.ActionFlags.Drawcall | rd.ActionFlags.Dispatch


class Unopened(Exception):
    """RenderDoc gives no answer for the capture."""


@cache
def fields(kind):
    is_field = lambda name: not name.startswith("_") and not callable(getattr(kind, name))
    return [name for name in dir(kind) if is_field(name) and name not in ("this", "thisown")]


def named_slots(state, kind):
    points = (point for shader in GL_SHADERS for point in getattr(getattr(state, shader).bindpointMapping, kind))
    return sorted({point.bind + at for point in points if point.bind >= 0 for at in range(point.arraySize)})


class Copier:
    """Turns RenderDoc's objects into dicts. Equal ones share their memory, in the recording's file too."""

    def __init__(self):
        self.known = {}
        self.reflections = {}

    def plain(self, value):
        kind = type(value)
        if kind in (bool, int, float, str, bytes) or value is None:
            return value
        if kind is rd.ResourceId:
            return int(value)
        if isinstance(value, enum.IntFlag):
            return int(value)
        if isinstance(value, enum.Enum):
            return value.name
        if kind is rd.ResourceFormat:
            return value.Name()
        if kind is rd.ShaderReflection:
            return self.reflection(value)
        if hasattr(kind, "__getitem__"):
            return self.shared([self.plain(item) for item in value])
        return self.shared({name: self.field(value, name) for name in fields(kind)})

    def field(self, owner, name):
        if (type(owner).__name__, name) in NOT_RECORDED:
            return None
        if name == "binds":
            # An array can have a hundred thousand elements, nearly all empty.
            is_held = lambda it: int(it.resourceResourceId) or int(it.samplerResourceId) or it.inlineBlock
            return self.shared({at: self.plain(it) for at, it in enumerate(owner.binds) if is_held(it)})
        if type(owner) is rd.GLState and name in GL_SLOTS:
            # There are hundreds of each, and a program names a few.
            slots = getattr(owner, name)
            return self.shared({at: self.plain(slots[at]) for at in named_slots(owner, GL_SLOTS[name]) if at < len(slots)})
        return self.plain(getattr(owner, name))

    def reflection(self, it):
        key = (int(it.resourceId), it.entryPoint, it.stage)
        if key not in self.reflections:
            self.reflections[key] = {
                "constantBlocks": [{"bindPoint": block.bindPoint, "isBuffer": block.bufferBacked} for block in it.constantBlocks],
                "readOnlyResources": [{"bindPoint": resource.bindPoint} for resource in it.readOnlyResources],
                "readWriteResources": [
                    {"bindPoint": resource.bindPoint, "isTexture": resource.isTexture, "type": resource.variableType.name}
                    for resource in it.readWriteResources
                ],
            }
        return self.reflections[key]

    def shared(self, container):
        items = container.items() if isinstance(container, dict) else enumerate(container)
        identity = lambda item: id(item) if isinstance(item, (dict, list)) else (type(item), item)
        return self.known.setdefault((type(container), *((key, identity(item)) for key, item in items)), container)


def flattened(actions):
    for action in actions:
        yield action
        yield from flattened(action.children)


def record(path, most):
    # State does not depend on pixels, and each draw is reached by replaying all before it.
    os.environ["LP_NO_RAST"] = "1"
    rd.InitialiseReplay(rd.GlobalEnvironment(), [])
    capture = rd.OpenCaptureFile()
    result = capture.OpenFile(path, "", None)
    if result.OK():
        result, controller = capture.OpenCapture(rd.ReplayOptions(), None)
    if not result.OK():
        raise Unopened(result.Message().splitlines()[0])

    copier = Copier()
    actions = list(flattened(controller.GetRootActions()))
    is_gl = controller.GetAPIProperties().pipelineType == rd.GraphicsAPI.OpenGL
    all_work = [action for action in actions if action.flags & WORK and not action.children]
    work = [{"action": arguments(action), "state": None} for action in all_work]
    for at in sorted(random.Random(0).sample(range(len(work)), min(most, len(work)))):
        controller.SetFrameEvent(all_work[at].eventId, False)
        work[at]["state"] = copier.plain(controller.GetGLPipelineState() if is_gl else controller.GetVulkanPipelineState())

    resources = {int(it.resourceId): it for it in controller.GetResources()}
    held = [*controller.GetTextures(), *controller.GetBuffers()]
    recording = {
        "is_gl": is_gl,
        "work": work,
        "chunks": {event.eventId: event.chunkIndex for action in actions for event in action.events},
        "textures": {int(it.resourceId): copier.plain(it) for it in controller.GetTextures()},
        "buffers": {int(it.resourceId): it.length for it in controller.GetBuffers()},
        "parents": {id_: [int(parent) for parent in it.parentResources] for id_, it in resources.items()},
        "uses": {int(it.resourceId): [(use.eventId, use.usage.name) for use in controller.GetUsage(it.resourceId)] for it in held},
    }
    controller.Shutdown()
    return recording


def arguments(action):
    numbers = "eventId numIndices numInstances indexOffset vertexOffset baseVertex instanceOffset drawIndex".split()
    return {name: getattr(action, name) for name in numbers} | {
        "isDispatch": bool(action.flags & rd.ActionFlags.Dispatch),
        "isIndexed": bool(action.flags & rd.ActionFlags.Indexed),
        "isIndirect": bool(action.flags & rd.ActionFlags.Indirect),
        "dispatchDimension": list(action.dispatchDimension),
        "dispatchBase": list(action.dispatchBase),
    }


def recording(path, folder, most):
    """Replaying to every draw takes minutes for a large frame, so at most `most` are sampled, and the answers are kept."""
    digest = hashlib.sha256(Path(path).read_bytes() + Path(__file__).read_bytes() + rd.GetVersionString().encode())
    kept = Path(folder) / f"{Path(path).stem}-{most}-{digest.hexdigest()[:16]}.gz"
    if not kept.exists():
        # A process for each capture, because a driver may crash under RenderDoc.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            answers = pool.submit(record, path, most).result()
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(gzip.compress(pickle.dumps(answers), 1))
    return pickle.loads(gzip.decompress(kept.read_bytes()))
