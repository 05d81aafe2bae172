// Fixed-function state from each of its sources.
//
//   Marker    Its pipeline                                                                       Draws
//   Base      A dispatch from group 2, 3, 4
//   Fixed     Bresenham lines with a stipple of 2, 0x00FF; depth clamp and bias; depth from -1   16 pixels of a red line
//   Dynamic   Leaves the viewport, scissor, culling, stride and colour write to commands         0, 16, 8 x 16 in green
//   Linked    Four libraries. The first names a cull mode that is not its to name                32, 16, 16 x 16 in blue
//   Recorded  Discards, and records into "Recorded" from byte 16: first afresh, then appending
//
// Commands set two viewports, and cull front faces. "Dynamic" has one viewport, and "Linked" culls nothing.
#include "harness/vk-extended.h"

#define DYNAMIC(...) INFO(PipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO, \
    .dynamicStateCount = COUNT(((VkDynamicState[]){__VA_ARGS__})), (VkDynamicState[]){__VA_ARGS__})
#define RASTERISER(...) INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, __VA_ARGS__, .lineWidth = 1)
#define ASSEMBLY(TOPOLOGY) INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, \
    .topology = VK_PRIMITIVE_TOPOLOGY_##TOPOLOGY)

static const char RECORDED_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 8) out vec2 recorded;

void main() {
  recorded = corner;
}
)";

static const VkViewport WHOLE = {0, 0, WIDTH, HEIGHT, 0, 1};
static VkPipeline idle, fixed, dynamic, linked, recording;
static Buffer recorded, counter;

static void extend(VkDeviceCreateInfo *info) {
  static const char *extensions[] = {"VK_KHR_swapchain", "VK_EXT_line_rasterization", "VK_EXT_depth_clip_control",
                                     "VK_EXT_extended_dynamic_state", "VK_EXT_color_write_enable", "VK_KHR_pipeline_library",
                                     "VK_EXT_graphics_pipeline_library", "VK_EXT_transform_feedback"};
  static VkPhysicalDeviceLineRasterizationFeaturesEXT lines = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT, .bresenhamLines = true, .stippledBresenhamLines = true};
  static VkPhysicalDeviceDepthClipControlFeaturesEXT clip = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceExtendedDynamicStateFeaturesEXT states = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceColorWriteEnableFeaturesEXT writes = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COLOR_WRITE_ENABLE_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceFeatures features = {.depthClamp = true, .depthBiasClamp = true, .multiViewport = true};
  void *all[] = {&lines, &clip, &states, &writes, &libraries, &feedback};
  for (int i = 0; i < COUNT(all); i++) add_features(info, all[i]);
  info->pEnabledFeatures = &features;
  info->enabledExtensionCount = COUNT(extensions);
  info->ppEnabledExtensionNames = extensions;
}

static VkPipeline create(const char *name, VkGraphicsPipelineCreateInfo info) {
  VkPipeline made;
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, &info, NULL, &made));
  NAME(PIPELINE, made, name);
  return made;
}

static VkPipeline library(const char *name, VkGraphicsPipelineLibraryFlagsEXT part, VkGraphicsPipelineCreateInfo info) {
  info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
  info.pNext = INFO(GraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL, part);
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  info.renderPass = window_pass;
  return create(name, info);
}

static void create_linked(const VkGraphicsPipelineCreateInfo *plain) {
  VkPipeline parts[] = {
      library("Input", VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT, (VkGraphicsPipelineCreateInfo){
          .pVertexInputState = plain->pVertexInputState, plain->pInputAssemblyState,
          .pDynamicState = DYNAMIC(VK_DYNAMIC_STATE_CULL_MODE)}),
      library("Geometry", VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT, (VkGraphicsPipelineCreateInfo){
          .stageCount = 1, plain->pStages, .pViewportState = plain->pViewportState,
          RASTERISER(.frontFace = VK_FRONT_FACE_CLOCKWISE), .layout = layout}),
      library("Shading", VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT, (VkGraphicsPipelineCreateInfo){
          .stageCount = 1, plain->pStages + 1, .pMultisampleState = plain->pMultisampleState, .layout = layout}),
      library("Output", VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT, (VkGraphicsPipelineCreateInfo){
          .pMultisampleState = plain->pMultisampleState, .pColorBlendState = plain->pColorBlendState})};
  linked = create("Linked", *INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      INFO(PipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, COUNT(parts), parts),
      .layout = layout, window_pass));
}

static void setup(void) {
  VkPipelineShaderStageCreateInfo stages[] = {shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", QUAD_VERTEX),
                                              shader(VK_SHADER_STAGE_FRAGMENT_BIT, "shader.frag", FLAT_FRAGMENT)};
  const VkGraphicsPipelineCreateInfo *plain = INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = COUNT(stages), stages,
      INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
           .vertexBindingDescriptionCount = 1, &(VkVertexInputBindingDescription){.stride = sizeof *CORNERS},
           1, &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32_SFLOAT}),
      ASSEMBLY(TRIANGLE_LIST),
      .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
           .viewportCount = 1, &WHOLE, 1, &(VkRect2D){.extent = {WIDTH, HEIGHT}}),
      RASTERISER(NULL),
      INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1),
      .pColorBlendState = INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
           .attachmentCount = 1, &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      .layout = layout, window_pass);
  create_linked(plain);

  VkGraphicsPipelineCreateInfo info = *plain;
  VkPipelineViewportStateCreateInfo viewports = *plain->pViewportState;
  viewports.pNext = INFO(PipelineViewportDepthClipControlCreateInfoEXT, PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, NULL, true);
  info.pViewportState = &viewports;
  info.pInputAssemblyState = ASSEMBLY(LINE_LIST);
  info.pRasterizationState = RASTERISER(
      INFO(PipelineRasterizationLineStateCreateInfoEXT, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT, NULL,
           VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, true, 2, 0x00ff),
      .depthClampEnable = true, .depthBiasEnable = true, 1, 0.25, 3);
  fixed = create("Fixed", info);

  info = *plain;
  info.pDynamicState = DYNAMIC(VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_CULL_MODE,
                               VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
  dynamic = create("Dynamic", info);

  info = *plain;
  stages[0] = shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", RECORDED_VERTEX);
  info.stageCount = 1;
  info.pRasterizationState = RASTERISER(.rasterizerDiscardEnable = true);
  recording = create("Recording", info);

  CHECK(vkCreateComputePipelines(device, NULL, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, NULL,
      VK_PIPELINE_CREATE_DISPATCH_BASE_BIT, shader(VK_SHADER_STAGE_COMPUTE_BIT, "shader.comp", "\nvoid main() {}\n"), layout), NULL, &idle));
  recorded = buffer("Recorded", VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT, 128, (char[128]){0});
  counter = buffer("Counter", VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT, 8, (char[8]){0});
}

static void draw_dynamic(void) {
  use(dynamic, (Quad){{0, 16, 16, 16}, GREEN});
  vkCmdSetViewport(cmd, 0, 2, (VkViewport[]){{0, 0, WIDTH, HEIGHT, 0.25, 0.75}, {0, 0, 8, 8, 0, 1}});
  vkCmdSetScissor(cmd, 0, 1, &(VkRect2D){{0, 8}, {8, 32}});
  EXTENSION(vkCmdSetCullModeEXT)(cmd, VK_CULL_MODE_FRONT_BIT);
  EXTENSION(vkCmdSetColorWriteEnableEXT)(cmd, 1, &(VkBool32){true});
  EXTENSION(vkCmdBindVertexBuffers2EXT)(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0}, &(VkDeviceSize){48}, &(VkDeviceSize){8});
  vkCmdDraw(cmd, 6, 1, 0, 0);
}

static void record_vertices(bool appends) {
  const VkDeviceSize offset = 4;
  WINDOW_PASS(INLINE) {
    use(recording, (Quad){0});
    EXTENSION(vkCmdBindTransformFeedbackBuffersEXT)(cmd, 0, 1, &recorded.handle, &(VkDeviceSize){16}, &(VkDeviceSize){96});
    EXTENSION(vkCmdBeginTransformFeedbackEXT)(cmd, 0, appends, appends ? &counter.handle : NULL, appends ? &offset : NULL);
    REGION("Recorded") vkCmdDraw(cmd, 3, 1, 0, 0);
    EXTENSION(vkCmdEndTransformFeedbackEXT)(cmd, 0, 1, &counter.handle, &offset);
  }
  full_barrier();
}

static void frame(void) {
  RECORD("Frame commands") {
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, idle);
    REGION("Base") vkCmdDispatchBase(cmd, 2, 3, 4, 1, 1, 1);
    clear_window();
    WINDOW_PASS(INLINE) {
      REGION("Fixed") {
        use(fixed, (Quad){{0.5, 4.5, 32, 0}, RED});
        vkCmdDraw(cmd, 2, 1, 0, 0);
      }
      REGION("Dynamic") draw_dynamic();
      REGION("Linked") draw_quad(linked, (Quad){{32, 16, 16, 16}, BLUE});
    }
    full_barrier();
    record_vertices(false);
    record_vertices(true);
    finish_window();
  }
  submit_frame();
}
