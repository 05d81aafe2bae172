// Three submits. The first, on a second queue where the device has one, writes a colour and signals a semaphore. The second
// waits and draws with it. The CPU waits on a timeline, and rewrites the colour through its mapping for the third.
#include "harness/vk.h"

static const char TINTED_FRAGMENT[] = R"(
layout(binding = 1) uniform Tint {
  vec4 tint;
};
layout(location = 0) out vec4 result;

void main() {
  result = tint;
}
)";

static VkPipeline tinted;
static Buffer tint;
static VkSemaphore written, timeline;

static void setup(void) {
  tinted = graphics_pipeline("Tinted", (Graphics){window_pass, QUAD_VERTEX, TINTED_FRAGMENT});
  tint = buffer("Tint", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, sizeof(Colour), &RED);
  describe_buffer(UNIFORMS, tint);
  written = semaphore("Written", VK_SEMAPHORE_TYPE_BINARY);
  timeline = semaphore("Timeline", VK_SEMAPHORE_TYPE_TIMELINE);
}

static void frame(void) {
  RECORD("Produce") REGION("Produce") vkCmdUpdateBuffer(cmd, tint.handle, 0, sizeof(Colour), &GREEN);
  submit(second_queue, 1, &cmd, NULL, written);

  RECORD("Consume") {
    clear_window();
    REGION("Consume") WINDOW_PASS(INLINE) draw_quad(tinted, (Quad){{0, 0, 32, 32}});
  }
  const uint64_t drawn = 1;
  CHECK(vkQueueSubmit(queue, 1, INFO(SubmitInfo, SUBMIT_INFO,
      INFO(TimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, .signalSemaphoreValueCount = 1, &drawn),
      2, (VkSemaphore[]){acquired, written}, (VkPipelineStageFlags[]){EVERY_STAGE, EVERY_STAGE}, 1, &cmd, 1, &timeline), NULL));
  CHECK(vkWaitSemaphores(device, INFO(SemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, &timeline, &drawn), UINT64_MAX));

  *(Colour *)tint.mapped = BLUE;
  RECORD("After the CPU") {
    full_barrier();
    REGION("After the CPU") WINDOW_PASS(INLINE) draw_quad(tinted, (Quad){{32, 32, 16, 16}});
    finish_window();
  }
  submit(queue, 1, &cmd, NULL, rendered);
}
