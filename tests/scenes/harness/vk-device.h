// A Vulkan 1.2 device and its swapchain, and the objects that scenes make on it.
#pragma once
#define VK_USE_PLATFORM_XLIB_KHR
#include "common.h"
#include <vulkan/vulkan.h>

#define CHECK(call) REQUIRE((call) == VK_SUCCESS)
#define INFO(Type, TYPE, ...) (&(Vk##Type){VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__})
#define EXTENSION(function) ((PFN_##function)vkGetInstanceProcAddr(instance, #function))
#define NAME(TYPE, handle, name)                                                                                  \
  EXTENSION(vkSetDebugUtilsObjectNameEXT)(device, INFO(DebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT, \
                                                       NULL, VK_OBJECT_TYPE_##TYPE, (uint64_t)(handle), name))
#define WINDOW_FORMAT VK_FORMAT_B8G8R8A8_UNORM

// A scene that defines this as true also gets multiview, conditional rendering, precise queries and BC textures.
#ifndef EXTRAS
#define EXTRAS false
#endif

static VkInstance instance;
static VkPhysicalDevice gpu;
static VkDevice device;
static VkQueue queue, second_queue;  // The same queue, on a device that has only one.
static VkSwapchainKHR swapchain;

static void create_device(void) {
  const char *extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface", "VK_EXT_debug_utils"};
  CHECK(vkCreateInstance(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO,
      .pApplicationInfo = INFO(ApplicationInfo, APPLICATION_INFO, .pApplicationName = SCENE, .apiVersion = VK_API_VERSION_1_2),
      .enabledExtensionCount = COUNT(extensions), extensions), NULL, &instance));
  REQUIRE(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu) >= 0 && gpu);

  VkQueueFamilyProperties family;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu, &(uint32_t){1}, &family);
  uint32_t queues = family.queueCount > 1 ? 2 : 1;
  VkPhysicalDeviceVulkan11Features *features_1_1 =
      INFO(PhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = EXTRAS, .shaderDrawParameters = true);
  VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditions =
      INFO(PhysicalDeviceConditionalRenderingFeaturesEXT, PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, NULL, true);
  if (EXTRAS) features_1_1->pNext = conditions;
  CHECK(vkCreateDevice(gpu, INFO(DeviceCreateInfo, DEVICE_CREATE_INFO,
      INFO(PhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, features_1_1,
           .drawIndirectCount = true, .timelineSemaphore = true),
      .queueCreateInfoCount = 1,
      INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = queues, (float[]){1, 1}),
      .enabledExtensionCount = 1 + EXTRAS, (const char *[]){"VK_KHR_swapchain", "VK_EXT_conditional_rendering"},
      &(VkPhysicalDeviceFeatures){.multiDrawIndirect = true, .textureCompressionBC = EXTRAS, .occlusionQueryPrecise = EXTRAS,
                                  .fragmentStoresAndAtomics = true}), NULL, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  vkGetDeviceQueue(device, 0, queues - 1, &second_queue);
}

static void create_swapchain(void) {
  Display *x11 = XOpenDisplay(NULL);
  VkSurfaceKHR surface;
  VkSurfaceCapabilitiesKHR capabilities;
  CHECK(vkCreateXlibSurfaceKHR(instance,
      INFO(XlibSurfaceCreateInfoKHR, XLIB_SURFACE_CREATE_INFO_KHR, .dpy = x11, open_window(x11)), NULL, &surface));
  CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu, surface, &capabilities));
  CHECK(vkCreateSwapchainKHR(device, INFO(SwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR,
      .surface = surface, capabilities.minImageCount, WINDOW_FORMAT, .imageExtent = {WIDTH, HEIGHT}, .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      .preTransform = capabilities.currentTransform, VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR, VK_PRESENT_MODE_FIFO_KHR),
      NULL, &swapchain));
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(gpu, &offered);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
    REQUIRE(++type < offered.memoryTypeCount);
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, NULL, needs.size, type), NULL, &memory));
  return memory;
}

typedef struct { VkBuffer handle; void *mapped; } Buffer;

static Buffer buffer(const char *name, VkBufferUsageFlags usage, size_t size, const void *data) {
  Buffer made;
  VkMemoryRequirements needs;
  CHECK(vkCreateBuffer(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = size, usage), NULL, &made.handle));
  vkGetBufferMemoryRequirements(device, made.handle, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CHECK(vkBindBufferMemory(device, made.handle, memory, 0));
  CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
  memset(made.mapped, 0, needs.size);  // The padding is captured too.
  memcpy(made.mapped, data, size);
  NAME(BUFFER, made.handle, name);
  return made;
}

static VkImage image(const char *name, VkFormat format, uint32_t side, uint32_t mips, VkImageUsageFlags usage) {
  VkImage made;
  VkMemoryRequirements needs;
  CHECK(vkCreateImage(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, format,
      {side, side, 1}, mips, .arrayLayers = 1, VK_SAMPLE_COUNT_1_BIT, .usage = usage), NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  CHECK(vkBindImageMemory(device, made, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  NAME(IMAGE, made, name);
  return made;
}

static VkImageView view(VkImage image, VkFormat format, uint32_t mip) {
  VkImageAspectFlags aspect = format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  VkImageView made;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
      VK_IMAGE_VIEW_TYPE_2D, format, .subresourceRange = {aspect, mip, 1, 0, 1}), NULL, &made));
  return made;
}

static VkFramebuffer framebuffer(VkRenderPass pass, uint32_t count, const VkImageView *views) {
  VkFramebuffer made;
  CHECK(vkCreateFramebuffer(device, INFO(FramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = pass, count, views,
      WIDTH, HEIGHT, 1), NULL, &made));
  return made;
}

static VkSemaphore semaphore(const char *name, VkSemaphoreType type) {
  VkSemaphore made;
  CHECK(vkCreateSemaphore(device, INFO(SemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
      INFO(SemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type)), NULL, &made));
  NAME(SEMAPHORE, made, name);
  return made;
}
