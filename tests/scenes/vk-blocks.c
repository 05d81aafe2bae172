// One draw with the block of gl-blocks, bound from word 64 of "Counting", whose word i is the float i. The specialisation
// constant `gain` keeps its default of 1.5.
#include "harness/vk.h"
#include "harness/blocks.h"

static const char FRAGMENT[] = R"(
layout(constant_id = 7) const float gain = 1.5;
layout(location = 0) out vec4 result;

void main() {
  result = vec4(0);
  for (int i = 0; i < SIDES; i++) {
    if (edges[i].from.x > first) continue;
    switch (i) {
      case 0: result += last * gain; break;
      default: result.x -= (first + in_the_gap) * 2.0;
    }
  }
}
)";

static VkPipeline blocks;

static void setup(void) {
  blocks = graphics_pipeline("Blocks", (Graphics){window_pass, QUAD_VERTEX, after_shapes(FRAGMENT)});
  Buffer counting = buffer("Counting", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, sizeof(Counting), count_up().words);
  describe(UNIFORMS, NULL, &(VkDescriptorBufferInfo){counting.handle, 256, 512});
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    WINDOW_PASS(INLINE) draw_quad(blocks, (Quad){{8, 8, 16, 16}, RED});
    finish_window();
  }
  submit_frame();
}
