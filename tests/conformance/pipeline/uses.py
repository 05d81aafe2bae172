"""RenderDoc's uses of each buffer and texture against ours, both ways. A use is placed by the chunk of its call."""

import re
from collections import defaultdict

from . import gl

# Our roles that can stand for each of their kinds.
ROLES = {
    "VertexBuffer": {"vertices"},
    "IndexBuffer": {"indices"},
    "Constants": {"constants"},
    "StreamOut": {"stream_output"},
    "Resource": {"shader_read"},
    # RenderDoc takes all storage to be written.
    "RWResource": {"shader_write", "shader_read"},
    "InputTarget": {"shader_read"},
    "ColorTarget": {"colour_target"},
    "DepthStencilTarget": {"depth_target", "depth_test"},
    "Indirect": {"arguments"},
    "Clear": {"clear"},
    "Discard": {"discard"},
    "GenMips": {"copy_destination", "copy_source"},
    "Resolve": {"copy_destination", "copy_source"},
    "ResolveSrc": {"copy_source"},
    "ResolveDst": {"copy_destination"},
    "Copy": {"copy_destination", "copy_source"},
    "CopySrc": {"copy_source"},
    "CopyDst": {"copy_destination"},
    "Barrier": {"barrier"},
    "CPUWrite": {"upload"},
}


def compare(tally, capture, events, models, our_uses):
    frame = Frame(capture, events, models)
    theirs = their_uses(capture, frame.calls)
    ours, elements = defaultdict(set), set()
    for use in our_uses:
        place = frame.chunk_of[use["eid"]], name_of(use["resource"], capture)
        ours[place].add(use["role"])
        if use["indices"]:
            elements.add(place)
    known = {name_of(id_, capture) for id_ in capture["uses"]}
    # While it loads a frame, RenderDoc leaves the window's image on texture unit 0, where no program can have it.
    misread = {chunk for (chunk, resource), kinds in theirs.items() if resource == gl.WINDOW and "Resource" in kinds}
    copies = {(chunk, role) for (chunk, _), roles in ours.items() for role in roles}

    for chunk, resource in sorted(theirs.keys() | ours.keys(), key=str):
        call, kinds, roles = frame.calls[chunk], theirs[chunk, resource], ours[chunk, resource]
        tally.eid = call["eid"]
        for kind in kinds:
            # It lists every attachment of a blit, whatever the mask.
            is_masked = "Blit" in call["name"] and capture["is_gl"] and any((chunk, role) in copies for role in ROLES[kind])
            if ROLES[kind] & roles or not (is_masked or frame.overstates(kind, resource, chunk)):
                tally.same(f"uses: their {kind} in {call['name']}", resource, resource if ROLES[kind] & roles else None)
        explained = set().union(*(ROLES[kind] for kind in kinds))
        for role in roles if resource in known else ():
            # It gives up on a set of more than a thousand descriptors.
            is_lost = role == "shader_read" and (chunk in misread or (chunk, resource) in elements)
            if role in explained or not (is_lost or frame.omits(role, chunk)):
                tally.same(f"uses: our {role} in {call['name']}", resource if role in explained else None, resource)


def name_of(id_, capture):
    """A GL view or buffer texture stands for what it looks at, and a window's images for the window."""
    if id_ >= gl.REPLAY_ONLY or id_ in capture["windows"]:
        return gl.WINDOW
    owners = [parent for parent in capture["parents"].get(id_, ()) if parent in capture["uses"]]
    return name_of(owners[0], capture) if owners and capture["is_gl"] else id_


def their_uses(capture, calls):
    # RenderDoc makes chunks of its own for the parts of a multi-draw. Each belongs to the call before it.
    chunk_of, last = {}, None
    for eid, chunk in sorted(capture["chunks"].items()):
        last = chunk_of[eid] = chunk if chunk in calls else last
    uses = defaultdict(set)
    for id_, listed in capture["uses"].items():
        for eid, kind in listed:
            if chunk_of.get(eid) is not None and kind != "Unused":
                uses[chunk_of[eid], name_of(id_, capture)].add(re.sub(r"^(.S|All)_", "", kind))
    return uses


class Frame:
    """Says where RenderDoc v1.24 lists more than a call does, or less."""

    def __init__(self, capture, events, models):
        self.capture = capture
        self.chunk_of = {event["eid"]: event["chunk"] for event in events}
        self.calls = {event["chunk"]: event for event in reversed(events)}
        self.models = {self.chunk_of[model["eid"]]: model for model in models}
        # The calls between a command buffer's last action and its end.
        self.trailing, is_trailing = set(), False
        for event in reversed(events):
            if event["kind"] != "call":
                is_trailing = event["kind"] == "boundary"
            elif is_trailing:
                self.trailing.add(event["chunk"])

    def overstates(self, kind, resource, chunk):
        """It lists what is bound, even where the state, which is compared too, keeps the draw from touching it."""
        if kind == "Barrier":
            # Those that trail land on some later event.
            return not re.search("Barrier|WaitEvents|Pass|Subpass|Rendering", self.calls[chunk]["name"])
        model = self.models.get(chunk)
        if model is None:
            # It gives the targets to a marker in a secondary command buffer.
            return self.calls[chunk]["kind"] == "marker"
        fixed = model["fixed_function"]
        tests = fixed["depth_stencil"]
        if kind == "Resource":
            return resource == gl.WINDOW
        if kind == "InputTarget":
            return all(binding["view"]["resource"] != resource for binding in model["bindings"])
        if kind == "VertexBuffer":
            return all(buffer["buffer"] != resource for buffer in model["vertex_buffers"])
        if kind == "StreamOut":
            return model["feedback"] is None
        if kind.endswith(("ColorTarget", "StencilTarget")) and fixed["rasteriser"]["discard"]:
            return True
        if kind == "DepthStencilTarget":
            return not (tests["depth_test"] or tests["stencil_test"] or tests["bounds_test"])
        if kind == "ColorTarget":
            targets = [it["attachment"] for it in model["targets"] if name_of(it["view"]["resource"], self.capture) == resource]
            blending = [fixed["blending"]["targets"][it["colour"]] for it in targets if "colour" in it]
            return not any(it["writes"] and it["write_mask"] for it in blending)
        return False

    def omits(self, role, chunk):
        if role == "upload" and not self.capture["is_gl"]:
            # It puts a mapped write on the memory alone.
            return "map" in self.calls[chunk]["name"].lower()
        if self.calls[chunk]["name"] in ("vkCmdWaitEvents2", "vkCmdCopyQueryPoolResults"):
            return True
        if role == "barrier":
            return chunk in self.trailing
        return role in ("present", "condition", "counter_read", "counter_write", "pixel_pack", "shading_rate")
