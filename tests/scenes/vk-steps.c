// A depth target, a mip and a buffer that change at every draw of one render pass. The mip and the buffer are read
// before they are overwritten, so a replay that does not restore them shows it.
#include "harness/steps.h"
#include "harness/vk.h"

static const char COUNTING_FRAGMENT[] = QUAD_CONSTANTS R"(
layout(early_fragment_tests) in;
layout(binding = 2) buffer Counter {
  uint fragments;
};
layout(location = 0) out vec4 result;

void main() {
  atomicAdd(fragments, 1u);
  result = colour;
}
)";

static const VkPipelineStageFlags FRAGMENT_SHADER = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
static const VkAccessFlags SHADER_ACCESS = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;

static VkRenderPass steps_pass;
static VkFramebuffer target;
static VkPipeline counting, picture;
static Buffer counter;

// It loads colour, clears depth, and allows a barrier between its draws.
static void create_steps_pass(void) {
  const VkImageLayout sampled = LAYOUT(SHADER_READ_ONLY_OPTIMAL), depth = LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
  const VkAttachmentDescription attachments[] = {
      {0, VK_FORMAT_R8G8B8A8_UNORM, 1, .initialLayout = sampled, sampled},
      {0, VK_FORMAT_D32_SFLOAT, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE, .finalLayout = depth}};
  const VkSubpassDependency dependencies[] = {
      {VK_SUBPASS_EXTERNAL, 0, EVERY_STAGE, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, EVERY_ACCESS, EVERY_ACCESS},
      {0, 0, FRAGMENT_SHADER, FRAGMENT_SHADER, SHADER_ACCESS, SHADER_ACCESS, VK_DEPENDENCY_BY_REGION_BIT},
      {0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, EVERY_STAGE, EVERY_ACCESS, EVERY_ACCESS}};
  const VkSubpassDescription subpass = {.colorAttachmentCount = 1, &(VkAttachmentReference){0, LAYOUT(COLOR_ATTACHMENT_OPTIMAL)},
                                        .pDepthStencilAttachment = &(VkAttachmentReference){1, depth}};
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
      .attachmentCount = COUNT(attachments), attachments, 1, &subpass, COUNT(dependencies), dependencies), NULL, &steps_pass));
  NAME(RENDER_PASS, steps_pass, "Steps pass");
}

static void setup(void) {
  create_steps_pass();
  counting = graphics_pipeline("Counting", (Graphics){steps_pass, QUAD_VERTEX, COUNTING_FRAGMENT});
  picture = graphics_pipeline("Picture", (Graphics){window_pass, QUAD_VERTEX, PICTURE_FRAGMENT});
  counter = buffer("Counter", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                   8, (uint32_t[]){100, 0});
  VkImage depth = image("Depth", VK_FORMAT_D32_SFLOAT, WIDTH, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  VkImage mips = image("Mips", VK_FORMAT_R8G8B8A8_UNORM, 2 * WIDTH, 2,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  VkImageView mip_1 = view(mips, VK_FORMAT_R8G8B8A8_UNORM, 1);
  target = framebuffer(steps_pass, 2, (VkImageView[]){mip_1, view(depth, VK_FORMAT_D32_SFLOAT, 0)});
  describe_texture(mip_1);
  describe_buffer(STORAGE, counter);
  RECORD("Fill mips") {
    transition(mips, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
    clear_mip(mips, 0, MAGENTA);
    clear_mip(mips, 1, GREEN);
    transition(mips, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  }
  submit_setup();
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    REGION("Before") {
      vkCmdCopyBuffer(cmd, counter.handle, counter.handle, 1, &(VkBufferCopy){0, 4, 4});
      WINDOW_PASS(INLINE) draw_quad(picture, (Quad){{0, 0, 32, 32}});
      full_barrier();
    }
    REGION("Steps") {
      begin_pass(steps_pass, target, VK_SUBPASS_CONTENTS_INLINE);
      for (size_t i = 0; i < COUNT(STEPS); i++) {
        if (i) barrier(FRAGMENT_SHADER, SHADER_ACCESS, VK_DEPENDENCY_BY_REGION_BIT);
        REGION(STEPS[i].name) draw_quad(counting, STEPS[i].quad);
      }
      vkCmdEndRenderPass(cmd);
    }
    REGION("After") {
      full_barrier();
      vkCmdUpdateBuffer(cmd, counter.handle, 0, 4, &(uint32_t){7});
      WINDOW_PASS(INLINE) draw_quad(picture, (Quad){{32, 32, 32, 32}});
    }
    finish_window();
  }
  submit_frame();
}
