// A clear, then a plain, an indexed and an instanced draw, in nested labels.
#include "harness/vk.h"

static const char TEXTURED_FRAGMENT[] = R"(
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Material {
  vec4 tint;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
  result = texture(picture, uv) * tint;
}
)";

static VkPipeline flat, textured, strip;
static Buffer indices;

static void setup(void) {
  flat = graphics_pipeline("Flat", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT});
  textured = graphics_pipeline("Textured", (Graphics){window_pass, QUAD_VERTEX, TEXTURED_FRAGMENT});
  strip = graphics_pipeline("Flat strip", (Graphics){window_pass, QUAD_VERTEX, FLAT_FRAGMENT, .strip = true});
  indices = buffer("Indices", VK_BUFFER_USAGE_INDEX_BUFFER_BIT, sizeof CORNER_INDICES, CORNER_INDICES);
  describe_buffer(UNIFORMS, buffer("Material", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, sizeof(Colour), &(Colour){0.8, 0.8, 0.8, 1}));

  const uint8_t texels[4][4] = {{0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 0, 255}, {255, 255, 255, 255}};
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
  RECORD("Frame commands") REGION("Frame") {
    clear_window();
    WINDOW_PASS(INLINE) REGION("Quads") {
      REGION("Plain") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED});
      REGION("Textured") {
        use(textured, (Quad){{32, 8, 24, 16}});
        vkCmdBindIndexBuffer(cmd, indices.handle, 0, VK_INDEX_TYPE_UINT16);
        vkCmdDrawIndexed(cmd, 6, 1, 0, 0, 0);
      }
      REGION("Instanced") {
        use(strip, (Quad){{8, 40, 8, 8}, CYAN});
        vkCmdDraw(cmd, 4, 3, 0, 0);
      }
    }
    finish_window();
    marker("Done");
  }
  submit_frame();
}
