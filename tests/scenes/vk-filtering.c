// Anisotropic lookups in a texture of noise. Each marker holds one draw, which fills the window.
#include "harness/vk-device-request.h"

#define SIDE 32
#define MIPS 6

static const char LOOKUP[] = R"(
layout(binding = 0) uniform sampler2D noise;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
  vec2 at = %s;
  result = texture(noise, at);
}
)";

static struct { const char *name, *at; VkPipeline pipeline; } trials[] = {
    {"Wide", "uv * vec2(7.3, 1.1)"},
    {"Sheared", "mat2(5.1, 0.7, 2.9, 1.3) * uv"},
    {"Floor", "mat2(0.8, 0.6, -0.6, 0.8) * vec2(uv.x - 0.5, 1) / (uv.y + 0.1)"},
    {"Wall", "vec2(1, uv.y - 0.3) / (uv.x + 0.1)"},
    {"Near", "uv * vec2(1.3, 0.3)"},
};

static void extend_device(DeviceRequest *request) { request->features.samplerAnisotropy = true; }

static void setup(void) {
  static uint8_t bytes[4 * SIDE * SIDE];
  uint32_t seed = 1;
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 64 + ((seed = seed * 1664525 + 1013904223) >> 25);
  VkBuffer staging = buffer("Staging", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, sizeof bytes, bytes).handle;
  VkImage noise = image("Noise", VK_FORMAT_R8G8B8A8_UNORM, SIDE, MIPS, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  RECORD("Upload") {
    transition(noise, LAYOUT(UNDEFINED), LAYOUT(GENERAL));
    for (uint32_t mip = 0; mip < MIPS; mip++)
      vkCmdCopyBufferToImage(cmd, staging, noise, LAYOUT(GENERAL), 1,
          &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip, 0, 1}, .imageExtent = {SIDE >> mip, SIDE >> mip, 1}});
    full_barrier();
  }
  submit_setup();

  VkImageView seen;
  VkSampler sampler;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = noise, VK_IMAGE_VIEW_TYPE_2D,
      VK_FORMAT_R8G8B8A8_UNORM, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, MIPS, 0, 1}), NULL, &seen));
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, VK_FILTER_LINEAR,
      VK_SAMPLER_MIPMAP_MODE_LINEAR, .anisotropyEnable = true, 8, .maxLod = MIPS), NULL, &sampler));
  describe(TEXTURE, &(VkDescriptorImageInfo){sampler, seen, LAYOUT(GENERAL)}, NULL);
  for (size_t i = 0; i < COUNT(trials); i++) {
    char source[512];
    snprintf(source, sizeof source, LOOKUP, trials[i].at);
    trials[i].pipeline = graphics_pipeline(trials[i].name, (Graphics){window_pass, QUAD_VERTEX, source});
  }
}

static void frame(void) {
  RECORD("Frame") {
    clear_window();
    WINDOW_PASS(INLINE) for (size_t i = 0; i < COUNT(trials); i++) {
      REGION(trials[i].name) draw_quad(trials[i].pipeline, (Quad){{0, 0, 64, 64}});
    }
    finish_window();
  }
  submit_frame();
}
