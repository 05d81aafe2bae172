// Draws for edits to change: layered quads, a block that a dispatch writes, and a texture of each kind.
#include "harness/vk-extended.h"
#include "harness/edits.h"

#ifndef IS_DYNAMIC
#define IS_DYNAMIC false
#endif
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define TYPE(NAME) VK_DESCRIPTOR_TYPE_##NAME
#define DYNAMIC(NAME) VK_DYNAMIC_STATE_##NAME

enum { BLOCK = 1, COLOURS, FIRST_TEXTURE, BINDING_COUNT = FIRST_TEXTURE + 6 };
static const VkRect2D WHOLE = {.extent = {WIDTH, HEIGHT}};
static const VkStencilOpState STENCIL = {.compareOp = VK_COMPARE_OP_EQUAL, 0xff, 0xff, 1};

static VkPipeline flat, block, kinds, writer;
static VkRenderPass pass;
static VkImageView depth;
static VkDescriptorBufferInfo buffers[BINDING_COUNT];
static VkDescriptorImageInfo images[BINDING_COUNT];
static VkWriteDescriptorSet writes[BINDING_COUNT - BLOCK];

static void extend(VkDeviceCreateInfo *info) {
  static const char *extensions[] = {"VK_KHR_swapchain", "VK_KHR_push_descriptor", "VK_EXT_extended_dynamic_state"};
  static VkPhysicalDeviceExtendedDynamicStateFeaturesEXT states = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceFeatures features = {.imageCubeArray = true};
  add_features(info, &states);
  info->pEnabledFeatures = &features;
  info->enabledExtensionCount = COUNT(extensions);
  info->ppEnabledExtensionNames = extensions;
}

static VkImage layered_image(const char *name, VkImageCreateInfo info) {
  VkImage made;
  VkMemoryRequirements needs;
  info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
  info.format = VK_FORMAT_R8G8B8A8_UNORM;
  info.mipLevels = info.samples = 1;
  info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  CHECK(vkCreateImage(device, &info, NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  CHECK(vkBindImageMemory(device, made, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  NAME(IMAGE, made, name);
  return made;
}

static VkImage yellow(const char *name, VkImageType type, VkExtent3D extent, uint32_t layers) {
  VkImage made = layered_image(name, (VkImageCreateInfo){.flags = layers % 6 ? 0 : VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT,
                                                         type, .extent = extent, .arrayLayers = layers});
  VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
  RECORD("Fill") {
    vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
        NULL, 0, EVERY_ACCESS, LAYOUT(UNDEFINED), LAYOUT(GENERAL), .image = made, all));
    vkCmdClearColorImage(cmd, made, LAYOUT(GENERAL), &(VkClearColorValue){{1, 1, 0, 1}}, 1, &all);
    full_barrier();
  }
  submit_setup();
  return made;
}

static VkImageView view_of(VkImage image, VkImageViewType kind, VkFormat format, VkImageSubresourceRange range) {
  VkImageView made;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image, kind, format,
      .subresourceRange = range), NULL, &made));
  return made;
}

static void create_textures(void) {
  VkImage layers = yellow("Layers", VK_IMAGE_TYPE_2D, (VkExtent3D){2, 2, 1}, 2);
  struct { VkImage image; VkImageViewType kind; uint32_t first_layer; } views[] = {
      {yellow("Row", VK_IMAGE_TYPE_1D, (VkExtent3D){2, 1, 1}, 1), VK_IMAGE_VIEW_TYPE_1D},
      {layers, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
      {layers, VK_IMAGE_VIEW_TYPE_2D, 1},
      {yellow("Volume", VK_IMAGE_TYPE_3D, (VkExtent3D){2, 2, 2}, 1), VK_IMAGE_VIEW_TYPE_3D},
      {yellow("Cube", VK_IMAGE_TYPE_2D, (VkExtent3D){2, 2, 1}, 6), VK_IMAGE_VIEW_TYPE_CUBE},
      {yellow("Cubes", VK_IMAGE_TYPE_2D, (VkExtent3D){2, 2, 1}, 12), VK_IMAGE_VIEW_TYPE_CUBE_ARRAY}};
  VkSampler nearest;
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &nearest));
  for (int i = 0; i < COUNT(views); i++) {
    VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, views[i].first_layer, VK_REMAINING_ARRAY_LAYERS};
    VkImageView view = view_of(views[i].image, views[i].kind, VK_FORMAT_R8G8B8A8_UNORM, range);
    images[FIRST_TEXTURE + i] = (VkDescriptorImageInfo){nearest, view, LAYOUT(GENERAL)};
  }
}

// It replaces the harness's layout and set.
static void create_set(void) {
  VkDescriptorSetLayoutBinding bindings[COUNT(writes)];
  VkDescriptorPoolSize sizes[COUNT(writes)];
  for (uint32_t i = 0, number = BLOCK; i < COUNT(writes); i++, number++) {
    VkDescriptorType type = number == BLOCK ? TYPE(UNIFORM_BUFFER) : number == COLOURS ? TYPE(STORAGE_BUFFER) : TYPE(COMBINED_IMAGE_SAMPLER);
    bindings[i] = (VkDescriptorSetLayoutBinding){number, type, 1, VK_SHADER_STAGE_ALL};
    sizes[i] = (VkDescriptorPoolSize){type, 1};
    writes[i] = *INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstBinding = number, 0, 1, type, &images[number], &buffers[number]);
  }
  VkDescriptorSetLayout set_layout;
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
      IS_DYNAMIC ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0, COUNT(bindings), bindings), NULL, &set_layout));
  CHECK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1, &set_layout, 1, &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(Quad)}), NULL, &layout));
  if (IS_DYNAMIC) return;

  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, COUNT(sizes), sizes), NULL, &pool));
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &set_layout), &set));
  for (int i = 0; i < COUNT(writes); i++) writes[i].dstSet = set;
  vkUpdateDescriptorSets(device, COUNT(writes), writes, 0, NULL);
}

static void create_pass(void) {
  const VkImageLayout colour = LAYOUT(COLOR_ATTACHMENT_OPTIMAL), tested = LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
  VkAttachmentDescription attachments[] = {
      {0, WINDOW_FORMAT, 1, .initialLayout = colour, colour},
      {0, DEPTH_FORMAT, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .finalLayout = tested}};
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = 2, attachments, 1,
      &(VkSubpassDescription){.colorAttachmentCount = 1, &(VkAttachmentReference){0, colour}, NULL, &(VkAttachmentReference){1, tested}}),
      NULL, &pass));
  depth = view_of(image("Depth", DEPTH_FORMAT, WIDTH, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT), VK_IMAGE_VIEW_TYPE_2D,
      DEPTH_FORMAT, (VkImageSubresourceRange){VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1});
}

static VkPipeline pipeline(const char *name, const char *fragment) {
  VkPipelineShaderStageCreateInfo stages[] = {shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", QUAD_VERTEX),
                                              shader(VK_SHADER_STAGE_FRAGMENT_BIT, "shader.frag", fragment)};
  VkDynamicState dynamic[] = {DYNAMIC(SCISSOR), DYNAMIC(CULL_MODE), DYNAMIC(DEPTH_TEST_ENABLE), DYNAMIC(DEPTH_WRITE_ENABLE),
      DYNAMIC(DEPTH_COMPARE_OP), DYNAMIC(STENCIL_TEST_ENABLE), DYNAMIC(STENCIL_OP), DYNAMIC(STENCIL_REFERENCE)};
  VkPipeline made;
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = COUNT(stages), stages,
      INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
           .vertexBindingDescriptionCount = 1, &(VkVertexInputBindingDescription){.stride = sizeof *CORNERS},
           1, &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32_SFLOAT}),
      INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                             .viewportCount = 1, &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1}, 1, &WHOLE),
      INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
      INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1),
      INFO(PipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
           .depthTestEnable = true, true, VK_COMPARE_OP_LESS, .front = STENCIL, STENCIL),
      INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
           &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      INFO(PipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = IS_DYNAMIC ? COUNT(dynamic) : 0, dynamic),
      layout, pass), NULL, &made));
  NAME(PIPELINE, made, name);
  return made;
}

static void setup(void) {
  Buffer colours = buffer("Colours", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 512, (char[512]){0});
  buffers[BLOCK] = (VkDescriptorBufferInfo){colours.handle, BLOCK_OFFSET, 2 * sizeof(Colour)};
  buffers[COLOURS] = (VkDescriptorBufferInfo){colours.handle, 0, VK_WHOLE_SIZE};
  create_textures();
  create_set();
  create_pass();
  flat = pipeline("Flat", FLAT_FRAGMENT);
  block = pipeline("Block", BLOCK_FRAGMENT);
  kinds = pipeline("Kinds", KINDS_FRAGMENT);
  writer = compute_pipeline("Writer", WRITER);
}

static void bind_descriptors(VkPipelineBindPoint point) {
  if (IS_DYNAMIC) EXTENSION(vkCmdPushDescriptorSetKHR)(cmd, point, layout, 0, COUNT(writes), writes);
  else vkCmdBindDescriptorSets(cmd, point, layout, 0, 1, &set, 0, NULL);
}

static void set_dynamic_state(void) {
  vkCmdSetScissor(cmd, 0, 1, &WHOLE);
  EXTENSION(vkCmdSetCullModeEXT)(cmd, VK_CULL_MODE_NONE);
  EXTENSION(vkCmdSetDepthTestEnableEXT)(cmd, true);
  EXTENSION(vkCmdSetDepthWriteEnableEXT)(cmd, true);
  EXTENSION(vkCmdSetDepthCompareOpEXT)(cmd, VK_COMPARE_OP_LESS);
  EXTENSION(vkCmdSetStencilTestEnableEXT)(cmd, false);
  EXTENSION(vkCmdSetStencilOpEXT)(cmd, VK_STENCIL_FACE_FRONT_AND_BACK, STENCIL.failOp, STENCIL.passOp, STENCIL.depthFailOp, STENCIL.compareOp);
  vkCmdSetStencilReference(cmd, VK_STENCIL_FACE_FRONT_AND_BACK, STENCIL.reference);
}

// Unlike the harness's, it binds nothing that is bound already, so a draw finds what an edit of the last one left.
static void draw_with_bound_state(VkPipeline wanted, Quad quad) {
  static VkPipeline bound;
  if (bound != wanted) vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, bound = wanted);
  vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof quad, &quad);
  vkCmdDraw(cmd, 6, 1, 0, 0);
}
#define draw_quad draw_with_bound_state

static void frame(void) {
  VkFramebuffer target = framebuffer(pass, 2, (VkImageView[]){view(window_image, WINDOW_FORMAT, 0), depth});
  RECORD("Frame commands") {
    clear_window();
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, writer);
    bind_descriptors(VK_PIPELINE_BIND_POINT_COMPUTE);
    REGION("Write") vkCmdDispatch(cmd, 1, 1, 1);
    full_barrier();
    AROUND(begin_pass(pass, target, VK_SUBPASS_CONTENTS_INLINE), vkCmdEndRenderPass(cmd)) {
      bind_descriptors(VK_PIPELINE_BIND_POINT_GRAPHICS);
      vkCmdBindVertexBuffers(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0});
      if (IS_DYNAMIC) set_dynamic_state();
      DRAW_LAYERS(flat);
      DRAW_BLOCKS(block);
      REGION("Kinds") draw_quad(kinds, KINDS_QUAD);
    }
    finish_window();
  }
  submit_frame();
}
