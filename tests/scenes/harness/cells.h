// Draw arguments for gl-multidraw and vk-indirect, whose shaders turn them into 4 x 4 cells: six vertices make one, later
// vertices go to the right, instances go down, and each draw of a call starts 16 pixels further right.
#pragma once
#include "common.h"

typedef struct { uint32_t vertices, instances, first_vertex, first_instance; } Draw;
typedef struct { uint32_t indices, instances, first_index, base_vertex, first_instance; } IndexedDraw;

static const Draw CPU_DRAWS[4] = {{24, 2}, {6, 1}, {12, 1}, {18, 2}};
static const IndexedDraw CPU_INDEXED_DRAWS[3] = {{6, 1}, {12, 2, .first_index = 6}, {18, 1, .base_vertex = 6}};
static const uint32_t CPU_COUNTS[3] = {0, 1, 2};
static const uint16_t CELL_INDICES[18] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};

// What the compute shader fills in: four draws, and a count of three.
typedef struct { Draw draws[4]; uint32_t count; } GpuArguments;

static const char ARGUMENTS_COMPUTE[] = R"(
layout(local_size_x = 4) in;
layout(std430, binding = 2) buffer Arguments {
  uvec4 draws[4];
  uint count;
};

void main() {
  uint i = gl_LocalInvocationIndex;
  draws[i] = uvec4(6u * (i + 1u), 1u + i % 2u, 0u, 0u);
  if (i == 0u) count = 3u;
}
)";

// Each call has a band of its own, 8 pixels high.
static Quad band(int index, Colour colour) { return (Quad){{0, 8 * index, 4, 4}, colour}; }
