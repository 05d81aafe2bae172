"""RenderDoc's GL pipeline state, field by field, against the model."""

import re

from . import terms

# RenderDoc makes a window's images while it replays, and gives what it makes IDs from here on.
REPLAY_ONLY = 10**18
WINDOW = "window"
# RenderDoc v1.24 calls a normalised `GL_INT_2_10_10_10_REV` unsigned, and the unsigned one signed.
SWAPPED = {"R10G10B10A2_UNORM": "R10G10B10A2_SNORM", "R10G10B10A2_SNORM": "R10G10B10A2_UNORM"}


def compare(tally, theirs, ours, capture):
    with tally.struct("gl", theirs) as state:
        used = shaders(state, ours)
        textures(state, ours, used["texture"], capture)
        images(state, ours, used["image"], capture)
        for field, kind in (("uniformBuffers", "constants"), ("shaderStorageBuffers", "storage"), ("atomicBuffers", "counter")):
            buffers(state, field, ours, kind, used[kind], capture)
        if ours["is_compute"]:
            graphics = "vertexInput vertexProcessing transformFeedback rasterizer depthState stencilState framebuffer hints"
            return state.excuse(*graphics.split(), because="a dispatch has no graphics state")
        fixed = ours["fixed_function"]
        vertex_input(state, ours, used["attribute"])
        vertex_processing(state, fixed)
        feedback(state, ours, capture)
        rasteriser(state, fixed, capture["is_gles"])
        depth_and_stencil(state, fixed["depth_stencil"], has_stencil(theirs))
        framebuffer(state, ours, capture)
        with state.struct("hints") as it:
            it.same("lineSmoothingEnabled", fixed["rasteriser"]["line_mode"] == "smooth")
            it.excuse("derivatives", "lineSmoothing", "polySmoothing", "textureCompression", because="a driver may ignore a hint")
            it.excuse("polySmoothingEnabled", because="the model has no smooth polygons")


def shaders(state, ours):
    """Gives the slots that RenderDoc says the shaders use."""
    used = {kind: set() for kind in ("texture", "image", "constants", "storage", "counter", "attribute")}
    programs = set()
    for field, stage in terms.STAGES.items():
        if (stage == "compute") != ours["is_compute"]:
            state.excuse(field, because="it does not run")
            continue
        linked = [shader for shader in ours["shaders"] if shader["stage"] == stage]
        with state.struct(field) as it:
            it.excuse("stage", because="it is the field's name")
            # RenderDoc keeps one shader of a stage, and makes one of its own for `glCreateShaderProgramv`.
            is_listed = it["shaderResourceId"] in [shader["resource"] for shader in linked]
            it.holds("shaderResourceId", it["shaderResourceId"] != 0, is_listed)
            it.same("programResourceId", linked[0]["program"] if linked else 0)
            subroutines = linked[0]["subroutines"] if linked else []
            it.same("subroutines", subroutines, lambda all_: all_[: len(subroutines)] if subroutines else [x for x in all_ if x])
            programs.add(it["programResourceId"])
            add_used(it["reflection"], it["bindpointMapping"], used)
    pipeline = state["pipelineResourceId"]
    bound = ours["pipeline"][0] if ours["pipeline"] else 0
    state.holds("pipelineResourceId", {pipeline} if pipeline else programs - {0}, {bound} - {0})
    return used


def add_used(reflection, mapping, used):
    if reflection is None:
        return

    def slots(kind, declaration):
        point = mapping[kind][declaration["bindPoint"]]
        return range(point["bind"], point["bind"] + point["arraySize"]) if point["used"] and point["bind"] >= 0 else ()

    for block in reflection["constantBlocks"]:
        used["constants"].update(slots("constantBlocks", block) if block["isBuffer"] else ())
    for resource in reflection["readOnlyResources"]:
        used["texture"].update(slots("readOnlyResources", resource))
    for resource in reflection["readWriteResources"]:
        kind = "image" if resource["isTexture"] else "counter" if resource["type"] == "atomic_uint" else "storage"
        used[kind].update(slots("readWriteResources", resource))
    used["attribute"].update(location for location, input_ in enumerate(mapping["inputAttributes"]) if input_ >= 0)


def slots_of(state, field, ours, kind, used):
    """Each slot that either side lists, with our binding. Every slot that RenderDoc uses must be among ours."""
    bound = {it["slot"]: it for it in ours["bindings"] if it["class"] == kind}
    lacking = {it["slot"] for it in ours["unsupplied"] if it["class"] == kind}
    is_described = all(program["is_described"] for program in ours["programs"])
    for slot in sorted(used):
        is_empty = state[field][slot]["resourceId"] == 0
        state.holds(f"{field} is listed", True, slot in bound or slot in lacking or is_empty and not is_described)
    state.excuse(field, because="only the slots that a shader uses are compared")
    return [(slot, bound.get(slot)) for slot in sorted(used | bound.keys()) if slot in state[field]]


def object_of(binding):
    return binding["view"]["id"] or binding["view"]["resource"] if binding else 0


def textures(state, ours, used, capture):
    state.excuse("samplers", because="only the units that a shader uses are compared")
    for unit, binding in slots_of(state, "textures", ours, "resource", used):
        # For a unit that it takes to be unused, RenderDoc reports the 2D target, whatever the sampler's type.
        if unit not in used:
            continue
        causes = {it["cause"] for it in ours["unsupplied"] if it["class"] == "resource" and it["slot"] == unit}
        with state.item("textures", unit) as it:
            it.same("typeConflict", "type_conflict" in causes, bool)
            it.same("resourceId", object_of(binding), when="type_conflict" not in causes)
            is_image = binding is not None and it["type"] != "Buffer" and "type_conflict" not in causes
            it.same("completeStatus", "incomplete" in causes, bool, when=is_image)
            if not is_image:
                it.excuse("type", "firstMip", "numMips", "swizzle", "depthReadChannel", because="there is no image")
                continue
            view, texture = binding["view"], capture["textures"].get(binding["view"]["resource"])
            it.same("type", view["dimension"], terms.dimension)
            # The levels of a view object count from its own first, and ours from its texture's.
            it.same("firstMip", view["mip"], when=not view["id"])
            levels = capture["resources"][view["resource"]]["texture"]["mips"] - view["mip"]
            # RenderDoc counts up to `GL_TEXTURE_MAX_LEVEL`, whether or not the texture has so many.
            it.same("numMips", view["mips"], lambda count: min(count, levels), "incomplete" not in causes)
            it.same("swizzle", stand_in_swizzle(view, capture), terms.swizzle)
            it.same("depthReadChannel", view["aspect"] == "stencil", lambda channel: channel == 1)
        if binding["sampler"] and texture and texture["msSamp"] == 1:
            sampler(state, unit, binding["sampler"], view)


def stand_in_swizzle(view, capture):
    """RenderDoc replays the old alpha formats as red, or as red and green."""
    channels = {"ALPHA": "red", "LUMINANCE_ALPHA": "green"}
    alpha = channels.get(re.sub(r"\d+F?|_EXT|_ARB", "", capture["resources"][view["resource"]]["format"]), "alpha")
    return [alpha if source == "alpha" else source for source in view["swizzle"]]


def sampler(state, unit, ours, view):
    sampling = ours["sampling"]
    with state.item("samplers", unit) as it:
        it.same("resourceId", ours["id"])
        for field, mode in zip(("addressS", "addressT", "addressR"), sampling["address"]):
            # RenderDoc has no name for `GL_CLAMP`.
            it.same(field, mode, terms.address_mode, when=mode != "clamp")
        it.same("borderColor", terms.components(sampling["border"]), when="float" in sampling["border"])
        it.same("compareFunction", sampling["compare_op"], terms.compare_op)
        terms.filters(it, sampling)
        it.same("maxAnisotropy", sampling["max_anisotropy"] or 1.0)
        it.same("minLOD", sampling["min_lod"])
        it.same("maxLOD", sampling["max_lod"])
        it.same("mipLODBias", sampling["lod_bias"])
        it.same("seamlessCubeMap", sampling["is_seamless"], when=view["dimension"] in ("cube", "cube_array"))


def images(state, ours, used, capture):
    for unit, binding in slots_of(state, "images", ours, "image", used):
        with state.item("images", unit) as it:
            it.same("resourceId", object_of(binding))
            it.excuse("type", because="it is the texture's own")
            if binding is None:
                it.excuse(*it.theirs, because="the unit is empty")
                continue
            view = binding["view"]
            it.same("mipLevel", view["mip"], when=not view["id"])
            it.same("slice", view["layer"], when=not view["id"] and not it["layered"])
            it.same("layered", False, when=view["layer"] > 0 and not view["id"])
            it.same("imageFormat", terms.format_facts(view["format"] or ""), terms.format_facts)
            it.same("readAllowed", binding["access"] != "write_only")
            it.same("writeAllowed", binding["access"] != "read_only")


def buffers(state, field, ours, kind, used, capture):
    for slot, binding in slots_of(state, field, ours, kind, used):
        with state.item(field, slot) as it:
            view = binding["view"] if binding else {"resource": 0, "offset": 0, "size": None}
            it.same("resourceId", view["resource"])
            it.same("byteOffset", view["offset"])
            it.same("byteSize", view["size"] or 0)


def vertex_input(state, ours, used):
    with state.struct("vertexInput") as it:
        it.excuse("vertexArrayObject", because="the model holds what is in it")
        topology = ours["topology"][0]
        it.same("topology", topology, terms.topology, when=topology not in ("quads", "quad_strip"))
        it.same("provokingVertexLast", ours["fixed_function"]["rasteriser"]["provoking_vertex"] == "last")
        indices = ours["index_buffer"]
        is_indexed = "draw" in ours["work"] and ours["work"]["draw"]["is_indexed"]
        it.same("indexBuffer", indices["buffer"] if indices else 0, when=is_indexed)
        it.same("indexByteStride", indices and indices["width"], when=is_indexed and indices is not None)
        it.same("primitiveRestart", ours["restart_index"] is not None, when=is_indexed)
        greatest = (1 << 8 * it["indexByteStride"]) - 1
        is_restarted = is_indexed and ours["restart_index"] is not None
        it.same("restartIndex", is_restarted and ours["restart_index"] & greatest, lambda index: index & greatest, is_restarted)

        attributes = {attribute["location"]: attribute for attribute in ours["attributes"]}
        enabled = {location for location, attribute in enumerate(it["attributes"]) if attribute["enabled"]}
        it.holds("attributes are listed", set(), (used | enabled) - attributes.keys())
        it.excuse("vertexBuffers", because="only those that an attribute reads are compared")
        for location, attribute in attributes.items():
            vertex_attribute(it, location, attribute, ours)


def vertex_attribute(vertex_input, location, attribute, ours):
    constant = attribute["constant"]
    with vertex_input.item("attributes", location) as it:
        it.same("enabled", constant is None)
        # RenderDoc asks for every constant as floats.
        it.same("genericValue", constant and constant.get("float"), lambda it: it["floatValue"], constant and "float" in constant)
        it.same("vertexBufferSlot", attribute["slot"], when=not constant)
        it.same("byteOffset", attribute["offset"], when=not constant)
        # It has a flag in place of the scaled formats.
        is_cast = it["floatCast"]
        scaled = lambda name: name.replace("_SINT", "_SSCALED").replace("_UINT", "_USCALED") if is_cast else name
        read = lambda name: terms.format_facts(scaled(SWAPPED.get(name, name)))
        it.same("format", terms.format_facts(attribute["format"] or ""), read, when=not constant)
    if constant:
        return
    buffer = next((buffer for buffer in ours["vertex_buffers"] if buffer["slot"] == attribute["slot"]), None)
    with vertex_input.item("vertexBuffers", attribute["slot"]) as it:
        it.same("resourceId", buffer["buffer"] if buffer else 0)
        it.same("byteOffset", buffer and buffer["offset"], when=buffer)
        it.same("byteStride", buffer and buffer["stride"], when=buffer)
        it.same("instanceDivisor", attribute["divisor"] or 0)


def vertex_processing(state, fixed):
    rasteriser, tessellation = fixed["rasteriser"], fixed["tessellation"]
    with state.struct("vertexProcessing") as it:
        it.same("discard", rasteriser["discard"])
        it.same("clipOriginLowerLeft", rasteriser["clip_origin"] == "negative_y")
        it.same("clipNegativeOneToOne", rasteriser["clip_depth"] == "negative_one_to_one")
        it.same("clipPlanes", [bool(rasteriser["clip_distances"] >> plane & 1) for plane in range(8)])
        # A context with no such levels reports zeros.
        it.same("defaultInnerLevel", tessellation["inner_levels"], when=any(it["defaultInnerLevel"]))
        it.same("defaultOuterLevel", tessellation["outer_levels"], when=any(it["defaultOuterLevel"]))


def feedback(state, ours, capture):
    with state.struct("transformFeedback") as it:
        it.excuse("feedbackResourceId", because="the model holds what is in it")
        # RenderDoc v1.24 ends feedback before it asks, so it may miss one that is active.
        it.same("active", ours["feedback"] is not None, when=it["active"] and not it["paused"])
        it.excuse("paused", because="the model holds feedback only while it records")
        bound = zip(it["bufferResourceId"], it["byteOffset"], it["byteSize"])
        theirs = [(slot, *range_) for slot, range_ in enumerate(bound) if range_[0]]
        if ours["feedback"]:
            views = [(buffer["slot"], buffer["view"]) for buffer in ours["feedback"]["buffers"]]
            it.holds("buffers", theirs, [(slot, view["resource"], view["offset"], view["size"] or 0) for slot, view in views])


def rasteriser(state, fixed, is_gles):
    viewports = fixed["viewports"]
    with state.struct("rasterizer") as parent:
        for index, theirs in enumerate(parent["viewports"]):
            # Past the driver's last viewport, RenderDoc reports zeros.
            if index == 0 or theirs["width"]:
                with parent.item("viewports", index) as it:
                    terms.viewport(it, viewports[index if index < len(viewports) else 0])
                with parent.item("scissors", index) as it:
                    terms.scissor(it, viewports[index if index < len(viewports) else 0])
        with parent.struct("state") as it:
            triangles(it, fixed["rasteriser"])
            points_and_lines(it, fixed["rasteriser"], is_gles)
            multisampling(it, fixed["multisampling"], is_gles)


def triangles(it, ours):
    it.same("fillMode", ours["fill_mode"], terms.fill_mode)
    it.same("cullMode", ours["cull_mode"] if ours["culling"] else "none", terms.cull_mode)
    it.same("frontCCW", ours["front_face"] == "counter_clockwise")
    it.same("depthClamp", ours["depth_clamp"])
    is_biased = ours[{"fill": "biases_fills", "lines": "biases_lines", "points": "biases_points"}[ours["fill_mode"]]]
    for field, part in (("depthBias", "constant"), ("slopeScaledDepthBias", "slope"), ("offsetClamp", "clamp")):
        it.same(field, ours["depth_bias"][part] if is_biased else 0.0)


def points_and_lines(it, ours, is_gles):
    it.same("lineWidth", ours["line_width"])
    # RenderDoc reports zero for what GLES cannot change.
    it.same("programmablePointSize", ours["shader_sets_point_size"], when=not is_gles)
    it.same("pointSize", ours["point_size"], when=not is_gles)
    it.same("pointFadeThreshold", ours["point_fade_threshold"], when=not is_gles)
    it.same("pointOriginUpperLeft", ours["is_point_origin_upper_left"])


def multisampling(it, ours, is_gles):
    it.same("multisampleEnable", ours["enabled"], when=not is_gles)
    it.same("sampleShading", ours["sample_shading"])
    it.same("minSampleShadingRate", ours["min_sample_shading"])
    it.same("sampleMask", ours["mask_test"])
    it.same("sampleMaskValue", ours["sample_mask"], when=ours["mask_test"])
    coverage = ours["coverage"]
    it.same("sampleCoverage", coverage is not None)
    it.same("sampleCoverageValue", coverage and coverage["value"], when=coverage)
    it.same("sampleCoverageInvert", coverage and coverage["is_inverted"], when=coverage)
    it.same("alphaToCoverage", ours["alpha_to_coverage"])
    it.same("alphaToOne", ours["alpha_to_one"])


def has_stencil(theirs):
    return theirs["framebuffer"]["drawFBO"]["stencilAttachment"]["resourceId"] != 0


def depth_and_stencil(state, ours, has_stencil):
    with state.struct("depthState") as it:
        it.same("depthEnable", ours["depth_test"])
        it.same("depthWrites", ours["depth_write"])
        it.same("depthFunction", ours["depth_function"], terms.compare_op)
        it.same("depthBounds", ours["bounds_test"])
        it.same("nearBound", ours["bounds"][0], when=ours["bounds_test"])
        it.same("farBound", ours["bounds"][1], when=ours["bounds_test"])
    with state.struct("stencilState") as it:
        it.same("stencilEnable", ours["stencil_test"])
        # GL clamps the reference that it reports to the target's bits.
        terms.stencil_faces(it, ours, has_reference=has_stencil)


def framebuffer(state, ours, capture):
    blending = ours["fixed_function"]["blending"]
    with state.struct("framebuffer") as parent:
        parent.same("dither", blending["dither"])
        parent.same("framebufferSRGB", blending["srgb_writes"])
        parent.excuse("readFBO", because="a draw does not read it; the uses of blits and copies hold it")
        with parent.struct("blendState") as it:
            it.same("blendFactor", blending["constant"])
            terms.blends(it, blending, range(len(it["blends"])))
        with parent.struct("drawFBO") as it:
            it.excuse("readBuffer", "colorAttachments", because="a draw goes by its draw buffers")
            is_window = it["resourceId"] >= REPLAY_ONLY or it["resourceId"] in capture["windows"]
            it.same("resourceId", ours["render_pass"] and ours["render_pass"]["framebuffer"], when=not is_window)
            for output, attached in enumerate(it["drawBuffers"]):
                target = terms.target(ours, {"colour": output})
                if attached < 0:
                    it.holds("drawBuffers", None, target)
                    continue
                with it.item("colorAttachments", attached) as theirs:
                    attachment(theirs, target, capture)
            depth = terms.target(ours, "depth")
            with it.struct("depthAttachment") as theirs:
                attachment(theirs, depth, capture)
            is_shared = it["stencilAttachment"]["resourceId"] == it["depthAttachment"]["resourceId"]
            with it.struct("stencilAttachment") as theirs:
                attachment(theirs, depth if is_shared else terms.target(ours, "stencil"), capture)


def attachment(it, target, capture):
    name = lambda id_: WINDOW if id_ >= REPLAY_ONLY or id_ in capture["windows"] else id_
    it.same("resourceId", name(object_of(target)), name)
    it.excuse("swizzle", because="drawing ignores it")
    is_own = target is not None and not target["view"]["id"]
    view = target["view"] if is_own else {}
    it.same("mipLevel", view.get("mip"), when=is_own)
    it.same("slice", view.get("layer"), when=is_own)
    # RenderDoc gives a renderbuffer no slices.
    it.same("numSlices", view.get("layers"), lambda count: max(count, 1), when=is_own)
    texture = capture["textures"].get(it["resourceId"])
    if is_own and texture and view["format"]:
        it.holds("format", terms.format_facts(texture["format"]), terms.format_facts(view["format"]))
