// What gl-edits and vk-edits share. The README has their results.
#pragma once
#include "common.h"

// The depth test is on. The stencil test is off, and would fail: it wants 1 where there is 0.
#define DRAW_LAYERS(program)                                                        \
  REGION("Near") draw_quad(program, (Quad){{0, 0, 8, 16}, RGB(128, 0, 0), 0.25});   \
  REGION("Edited") draw_quad(program, (Quad){{0, 0, 16, 8}, RGB(0, 128, 0), 0.5});  \
  REGION("Next") draw_quad(program, (Quad){{0, 8, 16, 8}, RGB(0, 128, 0), 0.5});    \
  REGION("Far") draw_quad(program, (Quad){{8, 0, 16, 16}, BLUE, 0.75})

#define DRAW_BLOCKS(program)                                   \
  REGION("Block") draw_quad(program, (Quad){{0, 16, 8, 8}});   \
  REGION("Same block") draw_quad(program, (Quad){{8, 16, 8, 8}})

#define KINDS_QUAD ((Quad){{0, 24, 48, 8}})

// The block is bound from this byte of "Colours".
enum { BLOCK_OFFSET = 256 };

static const char WRITER[] = R"(
layout(local_size_x = 1) in;
layout(std430, binding = 2) buffer Colours { vec4 colours[]; };

void main() {
  colours[17] = vec4(0, 0, 1, 1);
}
)";

static const char BLOCK_FRAGMENT[] = R"(
layout(std140, binding = 1) uniform Block { vec4 first; vec4 second; };
layout(location = 0) out vec4 result;

void main() {
  result = first + second;
}
)";

static const char KINDS_FRAGMENT[] = R"(
layout(binding = 3) uniform sampler1D row;
layout(binding = 4) uniform sampler2DArray layers;
layout(binding = 5) uniform sampler2D layer;
layout(binding = 6) uniform sampler3D volume;
layout(binding = 7) uniform samplerCube cube;
layout(binding = 8) uniform samplerCubeArray cubes;
layout(location = 0) out vec4 result;

void main() {
  float across = fract(gl_FragCoord.x / 8);
  vec3 direction = vec3(across * 2 - 1, 0.5, 1);
  switch (int(gl_FragCoord.x) / 8) {
    case 0: result = textureLod(row, across, 0); break;
    case 1: result = textureLod(layers, vec3(across, 0.25, 1), 0); break;
    case 2: result = textureLod(layer, vec2(across, 0.25), 0); break;
    case 3: result = textureLod(volume, vec3(across, 0.25, 0.75), 0); break;
    case 4: result = textureLod(cube, direction, 0); break;
    default: result = textureLod(cubes, vec4(direction, 1), 0);
  }
}
)";
