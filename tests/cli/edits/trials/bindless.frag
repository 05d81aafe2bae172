#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(early_fragment_tests) in;
layout(binding = 0) uniform texture2DArray maps[];
layout(binding = 1) uniform samplerShadow comparing;
layout(binding = 2, input_attachment_index = 1) uniform usubpassInputMS earlier;
layout(binding = 3, r32i) uniform iimage1DArray counts;
layout(binding = 4) uniform samplerBuffer table;
layout(binding = 5) buffer Words { uint words[]; } buffers[4];
layout(location = 0) centroid in vec4 uv;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;

void main() {
    vec4 place = interpolateAtOffset(uv, dFdxFine(uv.xy));
    first = textureGather(sampler2DArrayShadow(maps[nonuniformEXT(which)], comparing), place.xyz, place.w);
    second = vec4(subpassLoad(earlier, gl_SampleID)) + texelFetch(table, textureSize(table) - 1);
    second.x += imageAtomicCompSwap(counts, imageSize(counts) - 1, 0, which) + textureQueryLevels(sampler2DArray(maps[0], comparing));
    atomicMax(buffers[which].words[0], buffers[1].words.length());
    gl_SampleMask[0] = gl_FrontFacing && !gl_HelperInvocation ? gl_SampleMaskIn[0] : gl_PrimitiveID;
}
