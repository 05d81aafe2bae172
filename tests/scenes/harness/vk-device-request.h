// The Vulkan harness, for a scene that asks more of its device. The scene defines extend_device().
#pragma once
#define VK_USE_PLATFORM_XLIB_KHR
#include <vulkan/vulkan.h>

// What extend_device() changes, just before the device is created.
typedef struct {
  VkPhysicalDeviceFeatures features;
  VkPhysicalDeviceVulkan12Features *features_1_2;
  const char *extensions[16];
  uint32_t extension_count;
} DeviceRequest;

static void extend_device(DeviceRequest *request);

// `features` is the structure of the extension's features, or null. It must outlive the call.
static void add_extension(DeviceRequest *request, const char *name, void *features) {
  request->extensions[request->extension_count++] = name;
  if (!features) return;
  ((VkBaseOutStructure *)features)->pNext = request->features_1_2->pNext;
  request->features_1_2->pNext = features;
}

static VkResult create_extended_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *usual, VkDevice *device) {
  DeviceRequest request = {*usual->pEnabledFeatures, (void *)usual->pNext};
  for (uint32_t i = 0; i < usual->enabledExtensionCount; i++) add_extension(&request, usual->ppEnabledExtensionNames[i], NULL);
  extend_device(&request);
  VkDeviceCreateInfo info = *usual;
  info.pEnabledFeatures = &request.features;
  info.enabledExtensionCount = request.extension_count;
  info.ppEnabledExtensionNames = request.extensions;
  return vkCreateDevice(gpu, &info, NULL, device);
}

#define vkCreateDevice(gpu, info, allocator, device) create_extended_device(gpu, info, device)
#include "vk.h"

static void add_dynamic_rendering(DeviceRequest *request) {
  static VkPhysicalDeviceDynamicRenderingFeatures features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, NULL, true};
  add_extension(request, "VK_KHR_dynamic_rendering", &features);
}

// Runs the block that follows inside dynamic rendering, which loads and stores one colour attachment.
#define RENDERING(view) AROUND(begin_rendering(view), EXTENSION(vkCmdEndRenderingKHR)(cmd))

static void begin_rendering(VkImageView target) {
  EXTENSION(vkCmdBeginRenderingKHR)(cmd, INFO(RenderingInfo, RENDERING_INFO, .renderArea.extent = {WIDTH, HEIGHT},
      .layerCount = 1, .colorAttachmentCount = 1,
      INFO(RenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL, target, LAYOUT(COLOR_ATTACHMENT_OPTIMAL))));
}

// Binding i has one descriptor of types[i].
static VkDescriptorSetLayout set_layout(VkDescriptorSetLayoutCreateFlags flags, uint32_t count, const VkDescriptorType *types) {
  VkDescriptorSetLayoutBinding bindings[count];
  for (uint32_t i = 0; i < count; i++) bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_ALL};
  VkDescriptorSetLayout made;
  CHECK(vkCreateDescriptorSetLayout(device,
      INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, flags, count, bindings), NULL, &made));
  return made;
}

// Pipelines that are made from now on have these sets, and a Quad in push constants.
static void replace_layout(uint32_t count, const VkDescriptorSetLayout *sets) {
  CHECK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = count, sets, 1, &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(Quad)}), NULL, &layout));
}
