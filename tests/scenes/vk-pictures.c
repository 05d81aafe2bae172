// Textures of 16 x 16 that look wrong or blank as they are stored. Draw n (from 0) has the driver sample the nth into
// the window at 16 (n mod 4), 16 (n / 4).
//
//   NV12    Two planes, 4:2:0. Its view says BT.709 in the narrow range.
//   YV12    Three planes, 4:2:0. Its view says BT.601 in the full range, and swaps Cb and Cr.
//   YUYV    Packed, 4:2:2. Its view says BT.2020 in the narrow range.
//   Raw     As NV12, but its view converts nothing.
//   Icon    White. Alpha is 255 in the left half, and 0 in the right.
//   Unseen  (200, 100, 50), with an alpha of 0.
//   Light   RGBA32F: grey of (x + 1) / 2, up to 8. Row 0 begins with NaN, infinity and 10,000.
//   Far     D32: 0.99 + x / 2000 in the upper half, and 1 in the lower.
//
// In the first four, Y is 60 + 8x, Cb is 100 + 8 (y / 2), and Cr is 150 - 6 (x / 2).
#include "harness/vk-device-request.h"
#include <math.h>

#define SIDE 16
#define EACH_TEXEL for (int y = 0; y < SIDE; y++) for (int x = 0; x < SIDE; x++)
#define MODEL(NAME) VK_SAMPLER_YCBCR_MODEL_CONVERSION_##NAME
#define RANGE(NAME) VK_SAMPLER_YCBCR_RANGE_ITU_##NAME

static struct { VkPipeline pipeline; VkPipelineLayout layout; VkDescriptorSet set; } pictures[8];
static int count;
static VkDescriptorPool pool;

static void extend_device(DeviceRequest *request) {
  ((VkPhysicalDeviceVulkan11Features *)request->features_1_2->pNext)->samplerYcbcrConversion = true;
}

static void upload(VkImage to, VkImageAspectFlags aspect, uint32_t side, const void *texels, size_t size) {
  vkCmdCopyBufferToImage(cmd, buffer("Staging", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, size, texels).handle, to, LAYOUT(GENERAL), 1,
      &(VkBufferImageCopy){.imageSubresource = {aspect, .layerCount = 1}, .imageExtent = {side, side, 1}});
}

// A texture, with a pipeline that samples it. Only a video texture has a `conversion`.
static VkImage picture(const char *name, VkFormat format, VkSamplerYcbcrConversionCreateInfo *conversion) {
  VkImageSubresourceRange whole = {format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  VkImage made = image(name, format, SIDE, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
      NULL, EVERY_ACCESS, EVERY_ACCESS, LAYOUT(UNDEFINED), LAYOUT(GENERAL), VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, made, whole));

  VkSamplerYcbcrConversionInfo *converts = conversion ? INFO(SamplerYcbcrConversionInfo, SAMPLER_YCBCR_CONVERSION_INFO) : NULL;
  if (conversion) CHECK(vkCreateSamplerYcbcrConversion(device, conversion, NULL, &converts->conversion));
  VkImageView seen;
  VkSampler sampler;
  const VkSamplerAddressMode clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, converts, .image = made, VK_IMAGE_VIEW_TYPE_2D,
      format, .subresourceRange = whole), NULL, &seen));
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO, converts, .addressModeU = clamp, clamp, clamp), NULL, &sampler));

  VkDescriptorSetLayout with_sampler;
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
      &(VkDescriptorSetLayoutBinding){TEXTURE, BINDINGS[TEXTURE], 1, VK_SHADER_STAGE_ALL, &sampler}), NULL, &with_sampler));
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &with_sampler), &set));
  describe(TEXTURE, &(VkDescriptorImageInfo){sampler, seen, LAYOUT(GENERAL)}, NULL);
  replace_layout(1, &with_sampler);
  pictures[count].pipeline = graphics_pipeline(name, (Graphics){window_pass, QUAD_VERTEX, PICTURE_FRAGMENT});
  pictures[count].layout = layout;
  pictures[count++].set = set;
  return made;
}

static VkImage video(const char *name, VkFormat format, VkSamplerYcbcrModelConversion model, VkSamplerYcbcrRange range, bool swaps) {
  VkComponentMapping components = {.r = swaps ? VK_COMPONENT_SWIZZLE_B : 0, .b = swaps ? VK_COMPONENT_SWIZZLE_R : 0};
  return picture(name, format, INFO(SamplerYcbcrConversionCreateInfo, SAMPLER_YCBCR_CONVERSION_CREATE_INFO, NULL, format, model, range,
      components, VK_CHROMA_LOCATION_COSITED_EVEN, VK_CHROMA_LOCATION_COSITED_EVEN));
}

static void create_videos(void) {
  uint8_t luma[SIDE][SIDE], cb[SIDE / 2][SIDE / 2], cr[SIDE / 2][SIDE / 2], both[SIDE / 2][SIDE / 2][2], packed[SIDE][SIDE][2];
  EACH_TEXEL {
    luma[y][x] = packed[y][x][0] = 60 + 8 * x;
    cb[y / 2][x / 2] = both[y / 2][x / 2][0] = 100 + 8 * (y / 2);
    cr[y / 2][x / 2] = both[y / 2][x / 2][1] = 150 - 6 * (x / 2);
    packed[y][x][1] = both[y / 2][x / 2][x % 2];
  }
  VkImage nv12 = video("NV12", VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, MODEL(YCBCR_709), RANGE(NARROW), false);
  VkImage yv12 = video("YV12", VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, MODEL(YCBCR_601), RANGE(FULL), true);
  VkImage yuyv = video("YUYV", VK_FORMAT_G8B8G8R8_422_UNORM, MODEL(YCBCR_2020), RANGE(NARROW), false);
  VkImage raw = video("Raw", VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, MODEL(RGB_IDENTITY), RANGE(FULL), false);
  for (int i = 0; i < 3; i++) upload((VkImage[]){nv12, raw, yv12}[i], VK_IMAGE_ASPECT_PLANE_0_BIT, SIDE, luma, sizeof luma);
  for (int i = 0; i < 2; i++) upload((VkImage[]){nv12, raw}[i], VK_IMAGE_ASPECT_PLANE_1_BIT, SIDE / 2, both, sizeof both);
  upload(yv12, VK_IMAGE_ASPECT_PLANE_1_BIT, SIDE / 2, cr, sizeof cr);
  upload(yv12, VK_IMAGE_ASPECT_PLANE_2_BIT, SIDE / 2, cb, sizeof cb);
  upload(yuyv, VK_IMAGE_ASPECT_COLOR_BIT, SIDE, packed, sizeof packed);
}

static void create_others(void) {
  uint32_t icon[SIDE][SIDE], unseen[SIDE][SIDE];
  Colour light[SIDE][SIDE];
  float far[SIDE][SIDE];
  EACH_TEXEL {
    float grey = y == 0 && x < 3 ? (float[]){NAN, INFINITY, 10000}[x] : (x + 1) / 2.f;
    icon[y][x] = x < SIDE / 2 ? 0xffffffff : 0x00ffffff;
    unseen[y][x] = 200 | 100 << 8 | 50 << 16;
    light[y][x] = (Colour){grey, grey, grey, 1};
    far[y][x] = y < SIDE / 2 ? 0.99 + x / 2000. : 1;
  }
  upload(picture("Icon", VK_FORMAT_R8G8B8A8_UNORM, NULL), VK_IMAGE_ASPECT_COLOR_BIT, SIDE, icon, sizeof icon);
  upload(picture("Unseen", VK_FORMAT_R8G8B8A8_UNORM, NULL), VK_IMAGE_ASPECT_COLOR_BIT, SIDE, unseen, sizeof unseen);
  upload(picture("Light", VK_FORMAT_R32G32B32A32_SFLOAT, NULL), VK_IMAGE_ASPECT_COLOR_BIT, SIDE, light, sizeof light);
  upload(picture("Far", VK_FORMAT_D32_SFLOAT, NULL), VK_IMAGE_ASPECT_DEPTH_BIT, SIDE, far, sizeof far);
}

static void setup(void) {
  // A driver can take a descriptor for each plane.
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = COUNT(pictures), 1, &(VkDescriptorPoolSize){BINDINGS[TEXTURE], 3 * COUNT(pictures)}), NULL, &pool));
  RECORD("Upload") {
    create_videos();
    create_others();
    full_barrier();
  }
  submit_setup();
}

static void frame(void) {
  RECORD("Frame") {
    clear_window();
    WINDOW_PASS(INLINE) for (int i = 0; i < count; i++) {
      layout = pictures[i].layout;
      set = pictures[i].set;
      draw_quad(pictures[i].pipeline, (Quad){{SIDE * (i % 4), SIDE * (i / 4), SIDE, SIDE}});
    }
    finish_window();
  }
  submit_frame();
}
