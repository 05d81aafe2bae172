// Five draws in three passes. The one under "Heavy" fills the window 16 times over with a slow shader: 96 vertices and
// 65,536 samples. Each of the others has 6 vertices and 64 samples.
#include "harness/vk.h"
#include "harness/heavy.h"

static const char LAYERS_VERTEX[] = R"(
layout(location = 0) in vec2 corner;

void main() {
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
)";

static VkPipeline flat, heavy;

static void setup(void) {
  flat = graphics_pipeline("Flat", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT});
  heavy = graphics_pipeline("Heavy", (Graphics){window_pass, LAYERS_VERTEX, HEAVY_FRAGMENT});
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    REGION("Before") WINDOW_PASS(INLINE) draw_quad(flat, (Quad){{0, 0, 8, 8}, RED});
    full_barrier();
    REGION("Middle") WINDOW_PASS(INLINE) {
      draw_quad(flat, (Quad){{16, 0, 8, 8}, GREEN});
      REGION("Heavy") {
        use(heavy, (Quad){});
        vkCmdDraw(cmd, 6, 16, 0, 0);
      }
      draw_quad(flat, (Quad){{32, 0, 8, 8}, BLUE});
    }
    full_barrier();
    REGION("After") WINDOW_PASS(INLINE) draw_quad(flat, (Quad){{48, 0, 8, 8}, CYAN});
    finish_window();
  }
  submit_frame();
}
