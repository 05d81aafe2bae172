// The Vulkan harness, for a scene that needs more of its device. The scene defines extend(), which adds to the request.
#pragma once
#define VK_USE_PLATFORM_XLIB_KHR
#include <vulkan/vulkan.h>

static void extend(VkDeviceCreateInfo *info);

static VkResult create_extended_device(VkPhysicalDevice gpu, VkDeviceCreateInfo *info, void *allocator, VkDevice *device) {
  extend(info);
  return vkCreateDevice(gpu, info, allocator, device);
}

#define vkCreateDevice create_extended_device
#include "vk.h"

// The request's chain begins with the features of Vulkan 1.2. A structure goes after them, and must be static.
static void add_features(VkDeviceCreateInfo *info, void *features) {
  VkBaseOutStructure *first = (VkBaseOutStructure *)info->pNext, *added = features;
  added->pNext = first->pNext;
  first->pNext = added;
}
