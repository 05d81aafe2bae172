// Images that are destroyed before the frame ends, so that the capture has no layouts for them. The frame uses each in
// the layout that it was left in, with no barrier first.
//
// Mip 0 of `Mips` (red) is sampled, to 0, 0, 16 x 16. Mip 1 (green) is copied to 32, 0, 32 x 32. `Target` is rendered to,
// and `Cleared` is cleared.
#include "harness/vk-device-request.h"

static VkPipeline picture;
static VkImage mips, target, cleared;
static VkImageView sampled_view, target_view;

static void extend_device(DeviceRequest *request) { add_dynamic_rendering(request); }

static void finish_mip(uint32_t mip, VkImageLayout to) {
  vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
      NULL, EVERY_ACCESS, EVERY_ACCESS, LAYOUT(TRANSFER_DST_OPTIMAL), to, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED,
      mips, {VK_IMAGE_ASPECT_COLOR_BIT, mip, 1, 0, 1}));
}

static void setup(void) {
  picture = graphics_pipeline("Picture", (Graphics){window_pass, QUAD_VERTEX, PICTURE_FRAGMENT});
  const VkImageUsageFlags transfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  mips = image("Mips", WINDOW_FORMAT, WIDTH, 2, transfers | VK_IMAGE_USAGE_SAMPLED_BIT);
  target = image("Target", WINDOW_FORMAT, WIDTH, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  cleared = image("Cleared", WINDOW_FORMAT, WIDTH, 1, transfers);
  sampled_view = view(mips, WINDOW_FORMAT, 0);
  target_view = view(target, WINDOW_FORMAT, 0);
  describe_texture(sampled_view);
  RECORD("Setup") {
    transition(mips, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
    clear_mip(mips, 0, RED);
    clear_mip(mips, 1, GREEN);
    finish_mip(0, LAYOUT(SHADER_READ_ONLY_OPTIMAL));
    finish_mip(1, LAYOUT(TRANSFER_SRC_OPTIMAL));
    transition(target, LAYOUT(UNDEFINED), LAYOUT(COLOR_ATTACHMENT_OPTIMAL));
    transition(cleared, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
  }
  submit_setup();
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    WINDOW_PASS(INLINE) draw_quad(picture, (Quad){{0, 0, 16, 16}});
    transition(window_image, LAYOUT(COLOR_ATTACHMENT_OPTIMAL), LAYOUT(TRANSFER_DST_OPTIMAL));
    vkCmdCopyImage(cmd, mips, LAYOUT(TRANSFER_SRC_OPTIMAL), window_image, LAYOUT(TRANSFER_DST_OPTIMAL), 1,
        &(VkImageCopy){{VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 1}, {}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {32}, {32, 32, 1}});
    RENDERING(target_view) {}
    clear_mip(cleared, 0, BLUE);
    transition(window_image, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(PRESENT_SRC_KHR));
  }
  submit_frame();
  CHECK(vkDeviceWaitIdle(device));
  vkDestroyImageView(device, sampled_view, NULL);
  vkDestroyImageView(device, target_view, NULL);
  vkDestroyImage(device, mips, NULL);
  vkDestroyImage(device, target, NULL);
  vkDestroyImage(device, cleared, NULL);
}
