// Passes that are hard to stop in: with two subpasses, with a resolve, and with two views. Then a compressed texture.
#define EXTRAS true
#include "harness/vk.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define LAYERS(count) (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, count}
#define ATTACHMENT(samples, LOAD) {0, FORMAT, samples, VK_ATTACHMENT_LOAD_OP_##LOAD, .initialLayout = LAYOUT(GENERAL), LAYOUT(GENERAL)}
#define COLOUR(index) .colorAttachmentCount = 1, &(VkAttachmentReference){index, LAYOUT(GENERAL)}
#define INSIDE(which) AROUND(begin(which), (vkCmdEndRenderPass(cmd), full_barrier()))

typedef struct { VkRenderPass handle; VkFramebuffer target; } Pass;

static Pass subpasses, resolving, views;
static VkPipeline in_first, in_second, in_all_samples, in_views, picture;

// It starts green.
static VkImageView target(const char *name, VkSampleCountFlagBits samples, uint32_t layers) {
  VkImage made;
  VkImageView seen;
  VkMemoryRequirements needs;
  CHECK(vkCreateImage(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, FORMAT, {WIDTH, HEIGHT, 1},
      1, layers, samples, .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT), NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  CHECK(vkBindImageMemory(device, made, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  NAME(IMAGE, made, name);
  vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
      NULL, 0, EVERY_ACCESS, LAYOUT(UNDEFINED), LAYOUT(GENERAL), VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, made, LAYERS(layers)));
  vkCmdClearColorImage(cmd, made, LAYOUT(GENERAL), &(VkClearColorValue){{0, 1, 0, 1}}, 1, &LAYERS(layers));
  full_barrier();
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = made,
      VK_IMAGE_VIEW_TYPE_2D_ARRAY, FORMAT, .subresourceRange = LAYERS(layers)), NULL, &seen));
  return seen;
}

static Pass pass(const VkRenderPassCreateInfo *info, const VkImageView *targets) {
  Pass made;
  CHECK(vkCreateRenderPass(device, info, NULL, &made.handle));
  made.target = framebuffer(made.handle, info->attachmentCount, targets);
  return made;
}

// Whatever it clears becomes blue.
static void begin(Pass pass) {
  const VkClearValue blue = {{{0, 0, 1, 1}}};
  vkCmdBeginRenderPass(cmd, INFO(RenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, NULL, pass.handle, pass.target,
      {.extent = {WIDTH, HEIGHT}}, 2, (VkClearValue[]){blue, blue}), VK_SUBPASS_CONTENTS_INLINE);
}

static VkPipeline flat(const char *name, Pass pass, uint32_t subpass, uint32_t sample_mask) {
  return graphics_pipeline(name, (Graphics){pass.handle, QUAD_VERTEX, FLAT_FRAGMENT, .subpass = subpass, sample_mask});
}

// One block of BC1: two rows of red above two of blue.
static void create_blocks(void) {
  VkImage blocks = image("Blocks", VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 4, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  Buffer staging = buffer("Staging", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, 8, (uint16_t[]){0xf800, 0x001f, 0, 0x5555});
  transition(blocks, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
  vkCmdCopyBufferToImage(cmd, staging.handle, blocks, LAYOUT(TRANSFER_DST_OPTIMAL), 1,
      &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1}, .imageExtent = {4, 4, 1}});
  transition(blocks, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  describe_texture(view(blocks, VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 0));
}

static void setup(void) {
  RECORD("Setup") {
    subpasses = pass(INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
        .attachmentCount = 2, (VkAttachmentDescription[]){ATTACHMENT(1, CLEAR), ATTACHMENT(1, CLEAR)},
        2, (VkSubpassDescription[]){{COLOUR(0)}, {COLOUR(1)}}), (VkImageView[]){target("First", 1, 1), target("Second", 1, 1)});
    resolving = pass(INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
        .attachmentCount = 2, (VkAttachmentDescription[]){ATTACHMENT(4, LOAD), ATTACHMENT(1, LOAD)},
        1, &(VkSubpassDescription){COLOUR(0), &(VkAttachmentReference){1, LAYOUT(GENERAL)}}),
        (VkImageView[]){target("Samples", 4, 1), target("Resolved", 1, 1)});
    views = pass(INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
        INFO(RenderPassMultiviewCreateInfo, RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1, &(uint32_t){3}),
        .attachmentCount = 1, &(VkAttachmentDescription)ATTACHMENT(1, LOAD), 1, &(VkSubpassDescription){COLOUR(0)}),
        &(VkImageView){target("Views", 1, 2)});
    INSIDE(resolving) draw_quad(flat("Sample 1", resolving, 0, 2), (Quad){{0, 0, WIDTH, HEIGHT}, YELLOW});
    create_blocks();
  }
  submit_setup();
  in_first = flat("In the first", subpasses, 0, 0);
  in_second = flat("In the second", subpasses, 1, 0);
  in_all_samples = flat("In all samples", resolving, 0, 15);
  in_views = flat("In both views", views, 0, 0);
  picture = graphics_pipeline("Picture", (Graphics){window_pass, QUAD_VERTEX, PICTURE_FRAGMENT});
}

static void frame(void) {
  const Quad left = {{0, 0, 16, 16}, RED}, right = {{32, 0, 8, 8}, WHITE};
  RECORD("Frame commands") {
    clear_window();
    REGION("Subpasses") INSIDE(subpasses) {
      draw_quad(in_first, left);
      vkCmdNextSubpass(cmd, VK_SUBPASS_CONTENTS_INLINE);
      draw_quad(in_second, right);
    }
    REGION("Resolve") INSIDE(resolving) draw_quad(in_all_samples, left);
    REGION("Views") INSIDE(views) {
      draw_quad(in_views, left);
      draw_quad(in_views, right);
    }
    REGION("Blocks") WINDOW_PASS(INLINE) draw_quad(picture, left);
    finish_window();
  }
  submit_frame();
}
