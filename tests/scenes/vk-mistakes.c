// Each region is named after a rule of `rdscope check`. It makes that rule's mistake, or if its name ends in "mended",
// does the same without it. Nothing is drawn into the window. The validation layer would refuse this scene.
#include "harness/vk.h"

// Runs the block that follows twice: with `wrong` true, and then false.
#define TWINS(rule) for (int wrong = 1; wrong >= 0; wrong--) REGION(wrong ? rule : rule " mended")
#define PASS(pass) AROUND(begin_pass(pass, offscreen, VK_SUBPASS_CONTENTS_INLINE), vkCmdEndRenderPass(cmd))

#define CORNER_VERTEX(type) "\nlayout(location = 0) in " type " corner;\nvoid main() { gl_Position = vec4(corner, 0, 1); }"
#define UV_FRAGMENT(location) \
  "\nlayout(location = " location ") in vec2 uv;\nlayout(location = 0) out vec4 result;\nvoid main() { result = uv.xyxy; }"
#define SCALED_FRAGMENT(type) \
  QUAD_CONSTANTS "\nlayout(location = 0) out vec4 result;\nvoid main() { result = colour * float(" type "(depth) / 3); }"
#define MOVED_VERTEX(start) \
  "\nlayout(location = 0) in vec2 corner;\nvoid main() {\n  vec2 place" start ";\n  place += corner;\n  gl_Position = vec4(place, 0, 1);\n}"

static VkRenderPass sound, unloaded_depth, stored_depth;
static VkFramebuffer offscreen;
static VkPipeline flat, attributes[2], varyings[2], features[2], variables[2];

static VkRenderPass pass_with_depth(VkAttachmentLoadOp load, VkAttachmentStoreOp store) {
  const VkImageLayout colour = LAYOUT(COLOR_ATTACHMENT_OPTIMAL), depth = LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
  VkAttachmentDescription attachments[] = {{0, WINDOW_FORMAT, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, .finalLayout = colour},
                                           {0, VK_FORMAT_D32_SFLOAT, 1, load, store, .finalLayout = depth}};
  VkRenderPass made;
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = 2, attachments,
      1, &(VkSubpassDescription){.colorAttachmentCount = 1, &(VkAttachmentReference){0, colour},
                                 .pDepthStencilAttachment = &(VkAttachmentReference){1, depth}}), NULL, &made));
  return made;
}

static void setup(void) {
  sound = pass_with_depth(VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE);
  unloaded_depth = pass_with_depth(VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE);
  stored_depth = pass_with_depth(VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE);
  VkImage colour = image("Offscreen", WINDOW_FORMAT, WIDTH, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  VkImage depth = image("Depth", VK_FORMAT_D32_SFLOAT, WIDTH, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  offscreen = framebuffer(sound, 2, (VkImageView[]){view(colour, WINDOW_FORMAT, 0), view(depth, VK_FORMAT_D32_SFLOAT, 0)});

  flat = graphics_pipeline("Flat", (Graphics){sound, QUAD_VERTEX, FLAT_FRAGMENT});
  for (int wrong = 0; wrong < 2; wrong++) {
    attributes[wrong] = graphics_pipeline("Attribute", (Graphics){sound, wrong ? CORNER_VERTEX("uvec2") : CORNER_VERTEX("vec2"), FLAT_FRAGMENT});
    varyings[wrong] = graphics_pipeline("Varying", (Graphics){sound, QUAD_VERTEX, wrong ? UV_FRAGMENT("1") : UV_FRAGMENT("0")});
    features[wrong] = graphics_pipeline("Feature", (Graphics){sound, QUAD_VERTEX, wrong ? SCALED_FRAGMENT("double") : SCALED_FRAGMENT("float")});
    variables[wrong] = graphics_pipeline("Variable", (Graphics){sound, wrong ? MOVED_VERTEX("") : MOVED_VERTEX(" = vec2(0)"), FLAT_FRAGMENT});
  }
}

static void draw(VkRenderPass pass, VkPipeline pipeline) {
  PASS(pass) draw_quad(pipeline, (Quad){{8, 8, 16, 16}, RED, 0.5});
}

static void frame(void) {
  RECORD("Frame") {
    TWINS("attribute-type") draw(sound, attributes[wrong]);
    TWINS("varying-mismatch") draw(sound, varyings[wrong]);
    TWINS("disabled-feature") draw(sound, features[wrong]);
    TWINS("unwritten-variable") draw(sound, variables[wrong]);
    TWINS("discarded-read") draw(wrong ? unloaded_depth : sound, flat);
    TWINS("unread-store") draw(wrong ? stored_depth : sound, flat);
    clear_window();
    finish_window();
  }
  submit_frame();
}
