// Runs a Vulkan scene in a window, and records the commands that scenes have in common.
#pragma once
#include "vk-pipelines.h"

#define EVERY_STAGE VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define EVERY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define LAYOUT(NAME) VK_IMAGE_LAYOUT_##NAME
#define LABEL(name) INFO(DebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = name)

static VkCommandPool command_pool;
static VkCommandBuffer cmd;  // The one being recorded.
static Buffer corners;
static VkRenderPass window_pass;  // Loads and stores.
static VkImage window_image;
static VkFramebuffer window_framebuffer;
// A frame's first submit waits for `acquired`, and its last signals `rendered`.
static VkSemaphore acquired, rendered;

static void begin_label(const char *name) { EXTENSION(vkCmdBeginDebugUtilsLabelEXT)(cmd, LABEL(name)); }
static void end_label(void) { EXTENSION(vkCmdEndDebugUtilsLabelEXT)(cmd); }
static void marker(const char *text) { EXTENSION(vkCmdInsertDebugUtilsLabelEXT)(cmd, LABEL(text)); }

// Each runs the block that follows: inside a label, inside a render pass, or while recording a new command buffer.
#define REGION(name) AROUND(begin_label(name), end_label())
#define WINDOW_PASS(CONTENTS) \
  AROUND(begin_pass(window_pass, window_framebuffer, VK_SUBPASS_CONTENTS_##CONTENTS), vkCmdEndRenderPass(cmd))
#define RECORD(name) AROUND(begin_commands(name, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0), CHECK(vkEndCommandBuffer(cmd)))

static void begin_commands(const char *name, VkCommandBufferLevel level, VkCommandBufferUsageFlags flags) {
  CHECK(vkAllocateCommandBuffers(device,
      INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, NULL, command_pool, level, 1), &cmd));
  NAME(COMMAND_BUFFER, cmd, name);
  VkCommandBufferInheritanceInfo *inherited =
      INFO(CommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = window_pass);
  CHECK(vkBeginCommandBuffer(cmd, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, NULL, flags,
      level == VK_COMMAND_BUFFER_LEVEL_SECONDARY ? inherited : NULL)));
}

// Either semaphore may be null.
static void submit(VkQueue to, uint32_t count, const VkCommandBuffer *commands, VkSemaphore wait, VkSemaphore signal) {
  CHECK(vkQueueSubmit(to, 1, INFO(SubmitInfo, SUBMIT_INFO, NULL, wait != NULL, &wait, &(VkPipelineStageFlags){EVERY_STAGE},
      count, commands, signal != NULL, &signal), NULL));
}

static void submit_frame(void) { submit(queue, 1, &cmd, acquired, rendered); }
static void submit_setup(void) { submit(queue, 1, &cmd, NULL, NULL); }

static void barrier(VkPipelineStageFlags stages, VkAccessFlags access, VkDependencyFlags flags) {
  vkCmdPipelineBarrier(cmd, stages, stages, flags, 1, INFO(MemoryBarrier, MEMORY_BARRIER, NULL, access, access), 0, NULL, 0, NULL);
}

static void full_barrier(void) { barrier(EVERY_STAGE, EVERY_ACCESS, 0); }

static void transition(VkImage image, VkImageLayout from, VkImageLayout to) {
  vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
      NULL, EVERY_ACCESS, EVERY_ACCESS, from, to, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, image,
      {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}));
}

static void clear_mip(VkImage image, uint32_t mip, Colour colour) {
  vkCmdClearColorImage(cmd, image, LAYOUT(TRANSFER_DST_OPTIMAL), &(VkClearColorValue){{colour.r, colour.g, colour.b, colour.a}},
      1, &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, mip, 1, 0, 1});
}

static void clear_window(void) {
  transition(window_image, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
  clear_mip(window_image, 0, BACKGROUND);
  transition(window_image, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(COLOR_ATTACHMENT_OPTIMAL));
}

static void finish_window(void) { transition(window_image, LAYOUT(COLOR_ATTACHMENT_OPTIMAL), LAYOUT(PRESENT_SRC_KHR)); }

// A second attachment is depth, and clears to 1.
static void begin_pass(VkRenderPass pass, VkFramebuffer target, VkSubpassContents contents) {
  vkCmdBeginRenderPass(cmd, INFO(RenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, NULL, pass, target, {.extent = {WIDTH, HEIGHT}},
      pass == window_pass ? 0 : 2, (VkClearValue[2]){[1].depthStencil = {1}}), contents);
}

static void bind(VkPipelineBindPoint point, VkPipeline pipeline) {
  vkCmdBindPipeline(cmd, point, pipeline);
  vkCmdBindDescriptorSets(cmd, point, layout, 0, 1, &set, 0, NULL);
}

static void use(VkPipeline pipeline, Quad quad) {
  bind(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  vkCmdBindVertexBuffers(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0});
  vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof quad, &quad);
}

static void draw_quad(VkPipeline pipeline, Quad quad) {
  use(pipeline, quad);
  vkCmdDraw(cmd, 6, 1, 0, 0);
}

static void create_window_pass(void) {
  const VkImageLayout attached = LAYOUT(COLOR_ATTACHMENT_OPTIMAL);
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
      .attachmentCount = 1, &(VkAttachmentDescription){0, WINDOW_FORMAT, 1, .initialLayout = attached, attached},
      1, &(VkSubpassDescription){.colorAttachmentCount = 1, &(VkAttachmentReference){0, attached}}), NULL, &window_pass));
  NAME(RENDER_PASS, window_pass, "Window pass");
}

static void present(void (*draw)(void)) {
  VkImage images[8];
  uint32_t count, index;
  CHECK(vkGetSwapchainImagesKHR(device, swapchain, &count, NULL));
  REQUIRE(count <= COUNT(images));
  CHECK(vkGetSwapchainImagesKHR(device, swapchain, &count, images));
  CHECK(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, acquired, NULL, &index));
  window_image = images[index];
  window_framebuffer = framebuffer(window_pass, 1, &(VkImageView){view(window_image, WINDOW_FORMAT, 0)});
  draw();
  CHECK(vkQueuePresentKHR(queue, INFO(PresentInfoKHR, PRESENT_INFO_KHR, NULL, 1, &rendered, 1, &swapchain, &index)));
  CHECK(vkDeviceWaitIdle(device));
}

static void blank_frame(void) {
  RECORD("Blank frame") transition(window_image, LAYOUT(UNDEFINED), LAYOUT(PRESENT_SRC_KHR));
  submit_frame();
}

int main(void) {
  create_device();
  connect_to_renderdoc();
  create_swapchain();
  create_layout();
  create_window_pass();
  CHECK(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &command_pool));
  acquired = semaphore("Acquired", VK_SEMAPHORE_TYPE_BINARY);
  rendered = semaphore("Rendered", VK_SEMAPHORE_TYPE_BINARY);
  corners = buffer("Corners", VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, sizeof CORNERS, CORNERS);

  setup();
  CHECK(vkDeviceWaitIdle(device));
  capture_next_frame();
  present(blank_frame);
  present(frame);
}
