// Secondary command buffers, a command buffer submitted twice, a label that spans command buffers and submits, and a
// label on the queue.
#include "harness/vk.h"

#define SECONDARY(name)                                                                                               \
  AROUND(begin_commands(name, VK_COMMAND_BUFFER_LEVEL_SECONDARY, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT), \
         CHECK(vkEndCommandBuffer(cmd)))

static VkPipeline flat, additive;
static VkCommandBuffer secondaries[2], twice;

static void setup(void) {
  flat = graphics_pipeline("Flat", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT});
  additive = graphics_pipeline("Additive", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT, .additive = true});
  SECONDARY("Recorded early") REGION("Inside secondary") {
    draw_quad(flat, (Quad){{0, 0, 16, 16}, RED});
    draw_quad(flat, (Quad){{16, 0, 16, 8}, GREEN});
  }
  secondaries[0] = cmd;
}

static void frame(void) {
  SECONDARY("Recorded in the frame") draw_quad(flat, (Quad){{32, 0, 8, 8}, BLUE});
  secondaries[1] = cmd;

  RECORD("First") {
    clear_window();
    begin_label("Spanning");
    WINDOW_PASS(SECONDARY_COMMAND_BUFFERS) vkCmdExecuteCommands(cmd, COUNT(secondaries), secondaries);
  }
  VkCommandBuffer first = cmd;

  begin_commands("Twice", VK_COMMAND_BUFFER_LEVEL_PRIMARY, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  full_barrier();
  REGION("Add") WINDOW_PASS(INLINE) draw_quad(additive, (Quad){{0, 32, 32, 16}, RGB(64, 0, 0)});
  CHECK(vkEndCommandBuffer(cmd));
  twice = cmd;

  RECORD("Last") {
    end_label();
    full_barrier();
    WINDOW_PASS(INLINE) draw_quad(flat, (Quad){{48, 48, 4, 8}, YELLOW});
    finish_window();
  }

  EXTENSION(vkQueueBeginDebugUtilsLabelEXT)(queue, LABEL("Queue"));
  submit(queue, 2, (VkCommandBuffer[]){first, twice}, acquired, NULL);
  submit(queue, 2, (VkCommandBuffer[]){twice, cmd}, NULL, rendered);
  EXTENSION(vkQueueEndDebugUtilsLabelEXT)(queue);
}
