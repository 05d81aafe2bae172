#version 450
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 0) in vec2 uv[];
layout(location = 1) patch in vec4 middle;
layout(location = 0, component = 2) out vec2 place;
layout(set = 1, binding = 0) uniform samplerCubeArrayShadow shadows;
invariant gl_Position;

void main() {
    place = uv[0] * gl_TessCoord.x + uv[2] * gl_TessLevelOuter[1];
    gl_Position = gl_in[1].gl_Position * texture(shadows, middle, 0.5);
    gl_ClipDistance[1] = place.x;
}
