"""RenderDoc's Vulkan pipeline state, field by field, against the model."""

from . import terms

WHOLE = 2**64 - 1
STAGE_BITS = ["vertex", "tess_control", "tess_evaluation", "geometry", "fragment", "compute"]
CLASSES = {
    "ConstantBuffer": "constants",
    "Sampler": "sampler",
    "ImageSampler": "resource",
    "ReadOnlyImage": "resource",
    "ReadOnlyTBuffer": "resource",
    "InputAttachment": "resource",
    "ReadWriteImage": "image",
    "ReadWriteTBuffer": "image",
    "ReadWriteBuffer": "storage",
}


def compare(tally, theirs, ours, capture):
    with tally.struct("vulkan", theirs) as state:
        state.excuse("images", "shaderMessages", because="they are results of running the frame")
        running, idle = ("compute", "graphics") if ours["is_compute"] else ("graphics", "compute")
        state.excuse(idle, because="it does not run")
        used = shaders(state, ours)
        with state.struct(running) as it:
            pipeline(it, ours, used, capture)
        condition(state, ours["condition"])
        if ours["is_compute"]:
            graphics = """inputAssembly vertexInput tessellation transformFeedback viewportScissor rasterizer multisample
                depthStencil colorBlend currentPass"""
            return state.excuse(*graphics.split(), because="a dispatch has no graphics state")
        fixed = ours["fixed_function"]
        input_assembly(state, ours, capture)
        vertex_input(state, ours, capture)
        feedback(state, ours)
        with state.struct("tessellation") as it:
            has_patches = isinstance(ours["topology"][0], dict)
            it.same("numControlPoints", fixed["tessellation"]["patch_size"], when=has_patches)
            it.same("domainOriginUpperLeft", not fixed["tessellation"]["is_domain_lower_left"], when=has_patches)
        rasteriser(state, fixed["rasteriser"])
        current_pass(state, ours, capture)
        if fixed["rasteriser"]["discard"]:
            return state.excuse("viewportScissor", "multisample", "depthStencil", "colorBlend", because="nothing is rasterised")
        viewports(state, fixed)
        multisampling(state, fixed["multisampling"])
        depth_and_stencil(state, ours)
        blending(state, ours)


def shaders(state, ours):
    """Gives the sets and bindings that RenderDoc says the shaders use."""
    used = set()
    pushed = next((bytes(it["bytes"]) for it in ours["bindings"] if it["class"] == "push_constants"), b"")
    state.excuse("pushconsts", because="only the range of each stage is compared")
    for field, stage in terms.STAGES.items():
        if (stage == "compute") != ours["is_compute"]:
            state.excuse(field, because="it does not run")
            continue
        shader = next((shader for shader in ours["shaders"] if shader["stage"] == stage), None)
        with state.struct(field) as it:
            it.same("resourceId", shader["resource"] if shader else 0)
            if shader is None:
                it.excuse(*it.theirs, because="the stage is empty")
                continue
            it.excuse("stage", because="it is the field's name")
            it.same("entryPoint", shader["entry_point"])
            specialisation(it, shader["specialisation"])
            start = it["pushConstantRangeByteOffset"]
            end = min(start + it["pushConstantRangeByteSize"], len(pushed))
            state.holds("pushconsts", state["pushconsts"][start:end].hex(), pushed[start:end].hex())
            it.excuse("reflection", because="the mapping says the same")
            points = (it["bindpointMapping"][kind] for kind in ("constantBlocks", "readOnlyResources", "readWriteResources", "samplers"))
            used.update((point["bindset"], point["bind"]) for kind in points for point in kind if point["used"])
    return used


def specialisation(it, ours):
    """RenderDoc has eight bytes for each constant that the shader declares: the pipeline's value, or else the default."""
    data = it["specializationData"]
    for place, id_ in enumerate(it["specializationIds"]):
        if str(id_) in ours:
            it.holds("specializationData", int.from_bytes(data[8 * place : 8 * place + 8], "little"), ours[str(id_)])


def pipeline(it, ours, used, capture):
    it.same("pipelineResourceId", ours["pipeline"][0] if ours["pipeline"] else 0)
    layouts = ("pipelineComputeLayoutResourceId", "pipelineFragmentLayoutResourceId", "pipelinePreRastLayoutResourceId")
    it.excuse("flags", *layouts, because="they say how the pipeline was made, and the model holds what it does")
    bound = {}
    for binding in ours["bindings"]:
        if binding["class"] != "push_constants":
            bound.setdefault((binding["space"], binding["slot"]), {})[binding["element"]] = binding
    for space, _ in enumerate(it["descriptorSets"]):
        with it.item("descriptorSets", space) as set_:
            set_.excuse("descriptorSetResourceId", "layoutResourceId", "pushDescriptor", because="the model holds what is in it")
            for slot, _ in enumerate(set_["bindings"]):
                # RenderDoc keeps sets that are stale or past the layout's last, where a shader cannot reach them.
                if (space, slot) in used or (space, slot) in bound:
                    with set_.item("bindings", slot) as theirs:
                        binding_(theirs, bound.pop((space, slot), {}), set_["inlineData"], capture)
            set_.excuse("inlineData", because="each inline block is compared")
    it.holds("descriptorSets has all of ours", [], sorted(bound))


def binding_(it, elements, inline_data, capture):
    it.excuse("descriptorCount", because="the elements that hold something are compared")
    it.excuse("dynamicallyUsedCount", "firstUsedIndex", "lastUsedIndex", because="they are results of running the shader")
    it.same("binds", sorted(elements), sorted)
    stages = [stage for bit, stage in enumerate(STAGE_BITS) if it["stageFlags"] >> bit & 1]
    for index in it["binds"].keys() & elements.keys():
        ours = elements[index]
        it.holds("stageFlags", stages, [stage for stage in STAGE_BITS if stage in ours["stages"]])
        with it.item("binds", index) as theirs:
            descriptor(theirs, ours, inline_data, capture)


def descriptor(it, ours, inline_data, capture):
    view = ours["view"]
    it.excuse("dynamicallyUsed", because="it is a result of running the shader")
    it.excuse("immutableSampler", because="the sampler is compared, wherever it comes from")
    ycbcr = "chromaFilter forceExplicitReconstruction xChromaOffset yChromaOffset ycbcrModel ycbcrRange ycbcrSampler ycbcrSwizzle"
    it.excuse(*ycbcr.split(), because="the model names YCbCr conversion as an omission")
    it.same("type", ours["class"], CLASSES.get)
    it.same("inlineBlock", ours["bytes"] is not None)
    if it["inlineBlock"]:
        block = inline_data[it["byteOffset"] :][: it["byteSize"]]
        it.holds("inlineData", block.hex(), bytes(ours["bytes"]).ljust(len(block), b"\0").hex())
        return it.excuse(*it.theirs, because="an inline block has only bytes")
    it.same("resourceResourceId", view["resource"])
    it.same("viewResourceId", view["id"])
    # RenderDoc names YCbCr formats by their FourCC, or not at all.
    is_named = view["id"] and "_" in it["viewFormat"].strip("_")
    it.same("viewFormat", terms.format_facts(view["format"] or ""), terms.format_facts, when=is_named)
    length = capture["buffers"].get(view["resource"])
    it.same("byteOffset", view["offset"], when=length is not None)
    it.same("byteSize", length and size_of(view, length), lambda size: min(size, length - view["offset"]), when=length)
    subresources(it, view, capture["textures"].get(view["resource"]))
    sampler(it, ours["sampler"])


def size_of(range_, length):
    rest = length - range_["offset"]
    return rest if range_["size"] is None else min(range_["size"], rest)


def subresources(it, view, texture):
    is_image = texture is not None
    it.same("swizzle", view["swizzle"], terms.swizzle, when=is_image)
    it.same("firstMip", view["mip"], when=is_image)
    it.same("numMips", view["mips"], when=is_image)
    it.same("firstSlice", view["layer"], when=is_image)
    # RenderDoc counts the depth of a 3D view as its slices.
    it.same("numSlices", view["layers"], when=is_image and view["dimension"] != "d3")


def sampler(it, ours):
    it.same("samplerResourceId", ours["id"] if ours else 0)
    if ours is None:
        fields = "addressU addressV addressW borderColor compareFunction filter maxAnisotropy minLOD maxLOD mipBias unnormalized"
        return it.excuse(*fields.split(), because="there is no sampler")
    sampling = ours["sampling"]
    for field, mode in zip(("addressU", "addressV", "addressW"), sampling["address"]):
        it.same(field, mode, terms.address_mode)
    it.same("borderColor", terms.components(sampling["border"]))
    it.same("compareFunction", sampling["compare_op"], terms.compare_op, when=sampling["compares"])
    terms.filters(it, sampling)
    it.same("maxAnisotropy", sampling["max_anisotropy"] or 1.0, lambda most: max(most, 1.0))
    it.same("minLOD", sampling["min_lod"])
    it.same("maxLOD", sampling["max_lod"])
    it.same("mipBias", sampling["lod_bias"])
    it.same("unnormalized", sampling["is_unnormalised"])


def condition(state, ours):
    with state.struct("conditionalRendering") as it:
        it.same("bufferId", ours["resource"] if ours else 0)
        it.same("byteOffset", ours and ours["offset"], when=ours)
        it.same("isInverted", ours and ours["runs_if_zero"], when=ours)
        it.excuse("isPassing", because="it is a result of running the frame")


def input_assembly(state, ours, capture):
    indices = ours["index_buffer"]
    with state.struct("inputAssembly") as parent:
        parent.same("topology", ours["topology"][0], terms.topology)
        parent.same("primitiveRestartEnable", ours["fixed_function"]["primitive_restart"])
        with parent.struct("indexBuffer") as it:
            it.same("resourceId", indices["buffer"] if indices else 0)
            it.same("byteOffset", indices and indices["offset"], when=indices)
            it.same("byteStride", indices and indices["width"], when=indices)


def vertex_input(state, ours, capture):
    attributes = {attribute["location"]: attribute for attribute in ours["attributes"]}
    buffers = {buffer["slot"]: buffer for buffer in ours["vertex_buffers"]}
    with state.struct("vertexInput") as parent:
        parent.holds("attributes", sorted(it["location"] for it in parent["attributes"]), sorted(attributes))
        rates = {it["vertexBufferBinding"]: index for index, it in enumerate(parent["bindings"])}
        parent.excuse("vertexBuffers", because="only those that an attribute reads are compared")
        for index, _ in enumerate(parent["attributes"]):
            with parent.item("attributes", index) as it:
                attribute = attributes[it["location"]]
                it.same("binding", attribute["slot"])
                it.same("byteOffset", attribute["offset"])
                it.same("format", terms.format_facts(attribute["format"] or ""), terms.format_facts)
            slot, buffer = attribute["slot"], buffers.get(attribute["slot"])
            with parent.item("bindings", rates[slot]) as it:
                it.same("vertexBufferBinding", slot)
                it.same("perInstance", attribute["divisor"] is not None)
                it.same("instanceDivisor", attribute["divisor"], when=attribute["divisor"] is not None)
            if slot >= len(parent["vertexBuffers"]):
                parent.holds("vertexBuffers", None, buffer)
                continue
            with parent.item("vertexBuffers", slot) as it:
                it.same("resourceId", buffer["buffer"] if buffer else 0)
                it.same("byteOffset", buffer and buffer["offset"], when=buffer)
                it.same("byteStride", buffer and buffer["stride"], when=buffer)
                # RenderDoc keeps only 32 bits of it.
                it.same("byteSize", buffer and (buffer["size"] or WHOLE) & 0xFFFFFFFF, when=buffer)


def feedback(state, ours):
    with state.struct("transformFeedback") as parent:
        parent.same("rasterizedStream", ours["fixed_function"]["rasteriser"]["stream"])
        buffers = {buffer["slot"]: buffer["view"] for buffer in (ours["feedback"] or {"buffers": []})["buffers"]}
        active = [slot for slot, it in enumerate(parent["buffers"]) if it["active"]]
        parent.holds("active buffers are listed", [], [slot for slot in active if slot not in buffers])
        for slot, view in buffers.items():
            counter = (view["counter"] or {}).get("in_buffer", {"buffer": 0, "offset": 0})
            with parent.item("buffers", slot) as it:
                it.excuse("active", because="it is compared for all buffers at once")
                it.same("bufferResourceId", view["resource"])
                it.same("byteOffset", view["offset"])
                it.same("byteSize", view["size"] or WHOLE)
                it.same("counterBufferResourceId", counter["buffer"])
                it.same("counterBufferOffset", counter["offset"])


def viewports(state, fixed):
    rasteriser = fixed["rasteriser"]
    with state.struct("viewportScissor") as parent:
        parent.same("depthNegativeOneToOne", rasteriser["clip_depth"] == "negative_one_to_one")
        test = rasteriser["discard_rectangles"]
        parent.same("discardRectangles", test["rectangles"] if test else [])
        parent.same("discardRectanglesExclusive", test and not test["keeps_inside"], when=test)
        # RenderDoc also lists viewports that were set and that the pipeline does not count.
        parent.holds("viewportScissors has all of ours", True, 0 < len(fixed["viewports"]) <= len(parent["viewportScissors"]))
        for index, ours in enumerate(fixed["viewports"][: len(parent["viewportScissors"])]):
            with parent.item("viewportScissors", index) as pair:
                with pair.struct("vp") as it:
                    terms.viewport(it, ours)
                with pair.struct("scissor") as it:
                    terms.scissor(it, ours)


def rasteriser(state, ours):
    with state.struct("rasterizer") as it:
        it.same("rasterizerDiscardEnable", ours["discard"])
        it.same("fillMode", ours["fill_mode"], terms.fill_mode)
        it.same("cullMode", ours["cull_mode"], terms.cull_mode)
        it.same("frontCCW", ours["front_face"] == "counter_clockwise")
        it.same("depthClampEnable", ours["depth_clamp"])
        it.same("depthClipEnable", ours["depth_clip"])
        it.same("depthBiasEnable", ours["biases_fills"])
        for field, part in (("depthBias", "constant"), ("slopeScaledDepthBias", "slope"), ("depthBiasClamp", "clamp")):
            it.same(field, ours["depth_bias"][part], when=ours["biases_fills"])
        it.same("conservativeRasterization", ours["conservative"], terms.conservative)
        it.same("extraPrimitiveOverestimationSize", ours["extra_overestimation"])
        it.same("lineWidth", ours["line_width"])
        # For the default, RenderDoc gives what its own device does.
        it.same("lineRasterMode", ours["line_mode"], terms.line_mode, when=ours["line_mode"] != "default")
        stipple = ours["line_stipple"]
        it.same("lineStippleFactor", stipple["factor"] if stipple else 0)
        it.same("lineStipplePattern", stipple and stipple["pattern"], when=stipple)
        it.excuse("pipelineShadingRate", "shadingRateCombiners", because="the model names a shading rate as an omission")


def multisampling(state, ours):
    with state.struct("multisample") as parent:
        parent.same("rasterSamples", ours["samples"])
        parent.same("sampleShadingEnable", ours["sample_shading"])
        parent.same("minSampleShading", ours["min_sample_shading"], when=ours["sample_shading"])
        parent.same("sampleMask", ours["sample_mask"])
        locations = ours["locations"]
        with parent.struct("sampleLocations") as it:
            it.same("customLocations", locations["positions"] if locations else [], lambda all_: [[at["x"], at["y"]] for at in all_])
            it.same("gridWidth", locations and locations["grid"][0], when=locations)
            it.same("gridHeight", locations and locations["grid"][1], when=locations)


def depth_and_stencil(state, ours):
    if not terms.target(ours, "depth") and not terms.target(ours, "stencil"):
        return state.excuse("depthStencil", because="it is ignored without such a target")
    tests = ours["fixed_function"]["depth_stencil"]
    with state.struct("depthStencil") as it:
        it.same("depthTestEnable", tests["depth_test"])
        it.same("depthWriteEnable", tests["depth_write"], when=tests["depth_test"])
        it.same("depthFunction", tests["depth_function"], terms.compare_op, when=tests["depth_test"])
        it.same("depthBoundsEnable", tests["bounds_test"])
        it.same("minDepthBounds", tests["bounds"][0], when=tests["bounds_test"])
        it.same("maxDepthBounds", tests["bounds"][1], when=tests["bounds_test"])
        it.same("stencilTestEnable", tests["stencil_test"])
        terms.stencil_faces(it, tests, when=tests["stencil_test"])


def blending(state, ours):
    fixed = ours["fixed_function"]
    indices = [it["attachment"]["colour"] for it in ours["targets"] if "colour" in it["attachment"]]
    with state.struct("colorBlend") as it:
        it.same("alphaToCoverageEnable", fixed["multisampling"]["alpha_to_coverage"])
        it.same("alphaToOneEnable", fixed["multisampling"]["alpha_to_one"])
        it.same("blendFactor", fixed["blending"]["constant"], when=indices)
        it.holds("blends has every target", True, all(index < len(it["blends"]) for index in indices))
        it.excuse("blends", because="only those with a target are compared")
        terms.blends(it, fixed["blending"], [index for index in indices if index < len(it["blends"])], lambda it: it["enabled"])


def current_pass(state, ours, capture):
    render_pass = ours["render_pass"]
    with state.struct("currentPass") as parent:
        # RenderDoc v1.24 reports no area for dynamic rendering.
        parent.same("renderArea", render_pass["area"], when=render_pass["id"])
        with parent.struct("renderpass") as it:
            it.same("resourceId", render_pass["id"])
            it.same("dynamic", render_pass["id"] == 0)
            it.same("subpass", render_pass["subpass"])
            it.same("multiviews", [view for view in range(32) if render_pass["view_mask"] >> view & 1])
            it.excuse("suspended", "feedbackLoop", because="they do not change what a draw does")
            it.excuse("inputAttachments", because="shaders reach them through descriptors, which are compared")
            rates = "fragmentDensityAttachment fragmentDensityOffsets shadingRateAttachment shadingRateTexelSize"
            it.excuse(*rates.split(), because="the model names a shading rate as an omission")
            it.excuse("tileOnlyMSAASampleCount", because="the pipeline's sample count is the same")
            places = [({"colour": output}, index) for output, index in enumerate(it["colorAttachments"])]
            places += [({"resolve": output}, index) for output, index in enumerate(it["resolveAttachments"])]
            places += [("depth", it["depthstencilAttachment"]), ("depth_resolve", it["depthstencilResolveAttachment"])]
        with parent.struct("framebuffer") as it:
            it.same("resourceId", render_pass["framebuffer"])
            it.excuse("width", "height", "layers", because="the render area and the targets bound a draw")
            attachments = it["attachments"]
            held = [(name, index) for name, index in places if 0 <= index < len(attachments) and attachments[index]["imageResourceId"]]
            listed = [target["attachment"] for target in ours["targets"] if target["attachment"] != "stencil" or not terms.target(ours, "depth")]
            # RenderDoc has one place for depth or stencil.
            it.holds("targets", sorted(str(name) for name, _ in held), sorted(str(name).replace("stencil", "depth") for name in listed))
            for name, index in held:
                target = terms.target(ours, name) or name == "depth" and terms.target(ours, "stencil")
                if target:
                    with it.item("attachments", index) as theirs:
                        attachment(theirs, target["view"], capture)


def attachment(it, view, capture):
    it.same("imageResourceId", view["resource"])
    it.same("viewResourceId", view["id"])
    it.same("viewFormat", terms.format_facts(view["format"] or ""), terms.format_facts)
    subresources(it, view, capture["textures"].get(view["resource"]))
