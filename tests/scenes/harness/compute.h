// What gl-compute and vk-compute share.
#pragma once
#include "common.h"

static const uint32_t VALUES[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint32_t TWO_GROUPS[3] = {2, 1, 1};

static const char SQUARE_COMPUTE[] = R"(
layout(local_size_x = 4) in;
layout(std430, binding = 2) buffer Values {
  uint values[];
};

void main() {
  values[gl_GlobalInvocationID.x] *= values[gl_GlobalInvocationID.x];
}
)";

static const char GRADIENT_COMPUTE[] = R"(
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8, binding = 3) writeonly uniform image2D gradient;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
#ifdef VULKAN
  int from_top = texel.y;
#else
  int from_top = 63 - texel.y;
#endif
  imageStore(gradient, texel, vec4(4 * texel.x, 4 * from_top, 0, 255) / 255.0);
}
)";
