"""RenderDoc's names for the model's terms, and the structures that it has for both APIs."""

import re


def names(text):
    return dict(pair.split(":") for pair in text.split()).__getitem__


compare_op = names("""Never:never Less:less Equal:equal LessEqual:less_or_equal Greater:greater NotEqual:not_equal
    GreaterEqual:greater_or_equal AlwaysTrue:always""")
stencil_op = names("""Keep:keep Zero:zero Replace:replace IncSat:increment_and_clamp DecSat:decrement_and_clamp Invert:invert
    IncWrap:increment_and_wrap DecWrap:decrement_and_wrap""")
blend_factor = names("""Zero:zero One:one SrcCol:source_colour InvSrcCol:one_minus_source_colour DstCol:destination_colour
    InvDstCol:one_minus_destination_colour SrcAlpha:source_alpha InvSrcAlpha:one_minus_source_alpha DstAlpha:destination_alpha
    InvDstAlpha:one_minus_destination_alpha SrcAlphaSat:source_alpha_saturate FactorRGB:constant_colour
    InvFactorRGB:one_minus_constant_colour FactorAlpha:constant_alpha InvFactorAlpha:one_minus_constant_alpha
    Src1Col:second_colour InvSrc1Col:one_minus_second_colour Src1Alpha:second_alpha InvSrc1Alpha:one_minus_second_alpha""")
blend_op = names("Add:add Subtract:subtract ReversedSubtract:reverse_subtract Minimum:min Maximum:max")
logic_op = names("""NoOp:no_op Clear:clear Set:set Copy:copy CopyInverted:copy_inverted Invert:invert And:and Nand:nand Or:or
    Xor:xor Nor:nor Equivalent:equivalent AndReverse:and_reverse AndInverted:and_inverted OrReverse:or_reverse
    OrInverted:or_inverted""")
fill_mode = names("Solid:fill Wireframe:lines Point:points")
cull_mode = names("NoCull:none Front:front Back:back FrontAndBack:both")
address_mode = names("""Wrap:repeat Mirror:mirrored_repeat MirrorOnce:mirror_clamp_to_edge ClampEdge:clamp_to_edge
    ClampBorder:clamp_to_border""")
filter_mode = names("Point:nearest Linear:linear Cubic:cubic")
conservative = names("Disabled:off Underestimate:underestimate Overestimate:overestimate")
line_mode = names("Default:default Rectangular:rectangular Bresenham:bresenham RectangularSmooth:smooth")
dimension = names("""Texture1D:d1 Texture1DArray:d1_array Texture2D:d2 TextureRect:rectangle Texture2DArray:d2_array
    Texture2DMS:d2 Texture2DMSArray:d2_array Texture3D:d3 TextureCube:cube TextureCubeArray:cube_array""")
plain_topology = names("""PointList:points LineList:lines LineStrip:line_strip LineLoop:line_loop TriangleList:triangles
    TriangleStrip:triangle_strip TriangleFan:triangle_fan LineList_Adj:lines_adjacent LineStrip_Adj:line_strip_adjacent
    TriangleList_Adj:triangles_adjacent TriangleStrip_Adj:triangle_strip_adjacent""")

STAGES = {
    "vertexShader": "vertex",
    "tessControlShader": "tess_control",
    "tessEvalShader": "tess_evaluation",
    "geometryShader": "geometry",
    "fragmentShader": "fragment",
    "computeShader": "compute",
}
IDENTITY = ["red", "green", "blue", "alpha"]


def topology(name):
    if name.startswith("PatchList"):
        return {"patches": int(re.sub(r"\D", "", name) or 1)}
    return plain_topology(name)


def swizzle(theirs):
    return [theirs[channel].lower() for channel in IDENTITY]


def format_facts(name):
    """A format's channels with their bits, or its codec, and its type. The two sides write packed channels in opposite orders."""
    layout, _, numeric = name.rpartition("_")
    if not layout or "S8" in name or name.startswith("D"):
        return sorted(re.findall(r"[DS]\d+", name))
    if codec := re.match(r"BC\d|ETC2|EAC|ASTC|YUV", layout):
        return codec[0], numeric == "SRGB"
    channels = re.findall(r"[RGBAE]\d+", layout)
    is_packed = len({channel[1:] for channel in channels}) > 1 or channels[0][1:] == "4"
    return sorted(channels) if is_packed else channels, numeric.replace("UFLOAT", "FLOAT")


def components(ours):
    return next(iter(ours.values()))


def work(tally, action, ours):
    with tally.struct("action", action) as it:
        it.excuse("eventId", because="releases number some events differently, so draws are matched by their order")
        it.same("isDispatch", ours["is_compute"])
        # Only replay knows the arguments that the GPU wrote, and then we say so.
        is_known = ours["work"] != "unknown"
        it.excuse("isIndirect", because="the arguments are compared, wherever they come from")
        is_draw = is_known and not ours["is_compute"]
        draw = ours["work"]["draw"] if is_draw else {}
        is_indexed = draw.get("is_indexed")
        it.same("isIndexed", is_indexed, when=is_draw)
        it.same("numIndices", draw.get("vertices"), when=is_draw)
        # RenderDoc gives a GL draw that is not instanced no instances.
        it.same("numInstances", draw.get("instances"), lambda count: count or min(1, draw["instances"]), when=is_draw)
        it.same("indexOffset", draw.get("first"), when=is_draw and is_indexed)
        it.same("vertexOffset", draw.get("first"), when=is_draw and not is_indexed)
        it.same("baseVertex", draw.get("base_vertex"), when=is_draw and is_indexed)
        it.same("instanceOffset", draw.get("first_instance"), when=is_draw)
        it.same("drawIndex", ours["draw_index"], when=is_draw)
        is_dispatch = is_known and ours["is_compute"]
        it.same("dispatchDimension", is_dispatch and ours["work"]["groups"], when=is_dispatch)
        it.same("dispatchBase", ours["first_group"], when=is_dispatch)


def viewport(it, ours):
    for side in ("x", "y", "width", "height"):
        it.same(side, ours["area"][side])
    it.same("minDepth", ours["depth_range"][0])
    it.same("maxDepth", ours["depth_range"][1])
    it.excuse("enabled", because="only D3D can turn a viewport off")


def scissor(it, ours):
    it.same("enabled", ours["scissor_test"])
    for side in ("x", "y", "width", "height"):
        it.same(side, ours["scissor"][side])


def stencil_faces(parent, tests, when=True, has_reference=True):
    for field, face in (("frontFace", tests["front"]), ("backFace", tests["back"])):
        with parent.struct(field) as it:
            it.same("function", face["function"], compare_op, when)
            it.same("failOperation", face["fail"], stencil_op, when)
            it.same("depthFailOperation", face["depth_fail"], stencil_op, when)
            it.same("passOperation", face["pass"], stencil_op, when)
            low_byte = lambda bits: bits & 0xFF
            it.same("reference", low_byte(face["reference"]), low_byte, when and has_reference)
            it.same("compareMask", low_byte(face["read_mask"]), low_byte, when)
            it.same("writeMask", low_byte(face["write_mask"]), low_byte, when)


def blends(parent, blending, indices, has_equation=lambda target: True):
    for index in indices:
        ours = blending["targets"][index]
        with parent.item("blends", index) as it:
            it.same("enabled", ours["enabled"])
            it.same("writeMask", ours["write_mask"] if ours["writes"] else 0)
            it.same("logicOperationEnabled", blending["logic_test"])
            it.same("logicOperation", blending["logic_op"], logic_op, when=blending["logic_test"])
            for field, equation in (("colorBlend", ours["colour"]), ("alphaBlend", ours["alpha"])):
                with it.struct(field) as theirs:
                    theirs.same("source", equation["source"], blend_factor, has_equation(ours))
                    theirs.same("destination", equation["destination"], blend_factor, has_equation(ours))
                    theirs.same("operation", equation["operation"], blend_op, has_equation(ours))


def filters(parent, sampling):
    with parent.struct("filter") as it:
        # RenderDoc calls every filter anisotropic, or none.
        is_anisotropic = it["minify"] == "Anisotropic"
        it.holds("anisotropic", is_anisotropic, (sampling["max_anisotropy"] or 1) > 1)
        it.same("minify", sampling["min_filter"], filter_mode, when=not is_anisotropic)
        it.same("magnify", sampling["mag_filter"], filter_mode, when=not is_anisotropic)
        it.same("mip", sampling["mip_filter"], lambda mode: None if mode == "NoFilter" else filter_mode(mode), not is_anisotropic)
        reduction = {"average": "Normal", "min": "Minimum", "max": "Maximum"}[sampling["reduction"]]
        it.same("filter", "Comparison" if sampling["compares"] else reduction)


def target(ours, attachment):
    return next((it for it in ours["targets"] if it["attachment"] == attachment), None)
