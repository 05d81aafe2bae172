#version 450
layout(vertices = 3) out;
layout(location = 0) in Corner { vec2 uv; mat2 turn; } corners[];
layout(location = 0) out vec2 uv[];
layout(location = 1) patch out vec4 middle;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    uv[gl_InvocationID] = corners[gl_InvocationID].turn * corners[gl_InvocationID].uv;
    barrier();
    middle = vec4(uv[0] + uv[1], gl_PrimitiveID, gl_PatchVerticesIn);
    gl_TessLevelOuter[gl_InvocationID] = 4;
    gl_TessLevelInner[0] = 2;
}
