// A row of three quads, a textured one and a last one, with the one difference that $CHANGE names.
#include "harness/vk.h"
#include "harness/changes.h"

static const char DECLARATIONS[] = R"(
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
)";

static VkPipeline flat, textured, last;

static void setup(void) {
  if (changed("again")) buffer("Takes up an ID", VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, sizeof CORNERS, CORNERS);
  flat = graphics_pipeline("Flat", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT});
  textured = graphics_pipeline("Textured", (Graphics){window_pass, QUAD_VERTEX, textured_fragment(DECLARATIONS)});
  last = graphics_pipeline("Last", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT, .additive = changed("blend")});

  const uint8_t texels[4][4] = TEXELS;
  Buffer staging = buffer("Staging", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, sizeof texels, texels);
  VkImage checker = image("Checker", VK_FORMAT_R8G8B8A8_UNORM, 2, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  RECORD("Upload") {
    transition(checker, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
    vkCmdCopyBufferToImage(cmd, staging.handle, checker, LAYOUT(TRANSFER_DST_OPTIMAL), 1,
        &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {2, 2, 1}});
    transition(checker, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  }
  submit_setup();
  describe_texture(view(checker, VK_FORMAT_R8G8B8A8_UNORM, 0));
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    WINDOW_PASS(INLINE) {
      REGION("Row") for (int place = 0; place < 3; place++) {
        if (place == 1 && changed("draw")) draw_quad(flat, EXTRA_QUAD);
        draw_quad(flat, row_quad(place));
      }
      REGION("Textured") draw_quad(textured, TEXTURED_QUAD);
      REGION("Last") draw_quad(last, LAST_QUAD);
    }
    finish_window();
  }
  submit_frame();
}
