// The textures of gl-shapes, which states their texels. The frame copies the buffer "Source" (the bytes 1 to 8) to
// offset 4 of "Copied" (16 zeros), and then fills its last 8 bytes with 9.
#include "harness/vk.h"

#define DEPTH_AND_STENCIL (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)
#define WHOLE(aspects) (VkImageSubresourceRange){aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}

static VkImage images[5], twins[5];
static int count;
static Buffer source, copied;

static void to_general(VkImage image, VkImageAspectFlags aspects) {
  vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
      NULL, EVERY_ACCESS, EVERY_ACCESS, LAYOUT(UNDEFINED), LAYOUT(GENERAL), VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, image,
      WHOLE(aspects)));
}

static VkImage create_one(const char *name, VkFormat format, VkExtent3D size, uint32_t mips, uint32_t layers, int samples) {
  VkImage made;
  VkMemoryRequirements needs;
  CHECK(vkCreateImage(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO, NULL, layers == 6 ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
      size.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, format, size, mips, layers, samples,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT), NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  CHECK(vkBindImageMemory(device, made, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  NAME(IMAGE, made, name);
  to_general(made, format == VK_FORMAT_R8G8B8A8_UNORM ? VK_IMAGE_ASPECT_COLOR_BIT : DEPTH_AND_STENCIL);
  return made;
}

// Only what the frame touches is captured, so it copies a texel of each image to a twin.
static VkImage create(const char *name, VkFormat format, VkExtent3D size, uint32_t mips, uint32_t layers, int samples) {
  twins[count] = create_one("Twin", format, size, 1, 1, samples);
  return images[count++] = create_one(name, format, size, mips, layers, samples);
}

static void filled(const char *name, VkExtent3D size, uint32_t mips, uint32_t layers) {
  VkImage made = create(name, VK_FORMAT_R8G8B8A8_UNORM, size, mips, layers, 1);
  for (uint32_t mip = 0; mip < mips; mip++) {
    uint32_t across = size.width >> mip ?: 1, down = size.height >> mip ?: 1, deep = size.depth >> mip ?: 1, texels[128] = {0};
    for (uint32_t i = 0; i < across * down * deep * layers; i++)
      texels[i] = (i % across + 16 * (i / across % down)) | i / (across * down) << 8 | mip << 16 | 255u << 24;
    vkCmdCopyBufferToImage(cmd, buffer("Staging", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, sizeof texels, texels).handle, made,
        LAYOUT(GENERAL), 1, &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip, 0, layers},
                                                 .imageExtent = {across, down, deep}});
  }
}

static void setup(void) {
  source = buffer("Source", VK_BUFFER_USAGE_TRANSFER_SRC_BIT, 8, (uint8_t[]){1, 2, 3, 4, 5, 6, 7, 8});
  copied = buffer("Copied", VK_BUFFER_USAGE_TRANSFER_DST_BIT, 16, (uint8_t[16]){0});
  RECORD("Setup") {
    filled("Array", (VkExtent3D){5, 3, 1}, 3, 3);
    filled("Cube", (VkExtent3D){4, 4, 1}, 2, 6);
    filled("Volume", (VkExtent3D){5, 3, 4}, 3, 1);
    create("Samples", VK_FORMAT_R8G8B8A8_UNORM, (VkExtent3D){5, 3, 1}, 1, 1, 4);
    vkCmdClearColorImage(cmd, images[3], LAYOUT(GENERAL), &(VkClearColorValue){{1, 0, 0, 1}}, 1, &WHOLE(VK_IMAGE_ASPECT_COLOR_BIT));
    create("../Depth", VK_FORMAT_D32_SFLOAT_S8_UINT, (VkExtent3D){5, 3, 1}, 1, 1, 1);
    vkCmdClearDepthStencilImage(cmd, images[4], LAYOUT(GENERAL), &(VkClearDepthStencilValue){0.25, 7}, 1, &WHOLE(DEPTH_AND_STENCIL));
  }
  submit_setup();
}

static void frame(void) {
  RECORD("Frame") {
    clear_window();
    for (int i = 0; i < count; i++) {
      VkImageSubresourceLayers first = {i < 4 ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_DEPTH_BIT, .layerCount = 1};
      vkCmdCopyImage(cmd, images[i], LAYOUT(GENERAL), twins[i], LAYOUT(GENERAL), 1,
          &(VkImageCopy){first, .dstSubresource = first, .extent = {1, 1, 1}});
    }
    vkCmdCopyBuffer(cmd, source.handle, copied.handle, 1, &(VkBufferCopy){0, 4, 8});
    full_barrier();
    vkCmdFillBuffer(cmd, copied.handle, 8, VK_WHOLE_SIZE, 0x09090909);
    finish_window();
  }
  submit_frame();
}
