// Occlusion queries of the program's own, whose results decide two later draws. "Results" starts with the opposite ones.
#define EXTRAS true
#include "harness/vk.h"

static VkPipeline flat;
static VkQueryPool pool;
static Buffer results;

static void setup(void) {
  flat = graphics_pipeline("Flat", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT});
  results = buffer("Results", VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, 8, (uint32_t[]){0, 1});
  CHECK(vkCreateQueryPool(device,
      INFO(QueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_OCCLUSION, 2), NULL, &pool));
}

static void counted(const char *name, uint32_t query, Quad quad) {
  REGION(name) AROUND(vkCmdBeginQuery(cmd, pool, query, VK_QUERY_CONTROL_PRECISE_BIT), vkCmdEndQuery(cmd, pool, query))
    draw_quad(flat, quad);
}

static void conditional(const char *name, uint32_t query, Quad quad) {
  REGION(name) {
    EXTENSION(vkCmdBeginConditionalRenderingEXT)(cmd,
        INFO(ConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, NULL, results.handle, 4 * query));
    draw_quad(flat, quad);
    EXTENSION(vkCmdEndConditionalRenderingEXT)(cmd);
  }
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    vkCmdResetQueryPool(cmd, pool, 0, 2);
    WINDOW_PASS(INLINE) {
      counted("Visible", 0, (Quad){{32, 0, 8, 8}, GREEN});
      counted("Hidden", 1, (Quad){{128, 0, 8, 8}, GREEN});
    }
    vkCmdCopyQueryPoolResults(cmd, pool, 0, 2, results.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
    full_barrier();
    WINDOW_PASS(INLINE) {
      conditional("If visible", 0, (Quad){{0, 32, 16, 8}, BLUE});
      conditional("If hidden", 1, (Quad){{32, 32, 16, 8}, BLUE});
    }
    finish_window();
  }
  submit_frame();
}
