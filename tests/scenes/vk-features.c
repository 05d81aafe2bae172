// One draw that needs features and extensions for its commands, its pipeline, its sampler and its shaders. The tests
// take them out of the device's creation. It draws 0, 0, 32 x 32 in (255, 255, 0): the sampler's border colour, at a depth
// that only clamping keeps.
#include "harness/vk-device-request.h"

static const char BORDER_FRAGMENT[] = QUAD_CONSTANTS R"(
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 result;

void main() {
  result = texture(picture, vec2(float(double(depth) * 2.0lf)));
}
)";

static VkPipeline pipeline;
static Buffer indices;
static VkDescriptorImageInfo texture;

static void extend_device(DeviceRequest *request) {
  static VkPhysicalDeviceCustomBorderColorFeaturesEXT borders = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceIndexTypeUint8FeaturesEXT bytes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceExtendedDynamicStateFeaturesEXT state = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT, NULL, true};
  add_dynamic_rendering(request);
  add_extension(request, "VK_EXT_custom_border_color", &borders);
  add_extension(request, "VK_EXT_index_type_uint8", &bytes);
  add_extension(request, "VK_EXT_extended_dynamic_state", &state);
  add_extension(request, "VK_KHR_push_descriptor", NULL);
  request->features.depthClamp = true;
  request->features.shaderFloat64 = true;
  request->features_1_2->samplerMirrorClampToEdge = true;
}

static void create_pipeline(void) {
  VkPipelineShaderStageCreateInfo stages[] = {shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", QUAD_VERTEX),
                                              shader(VK_SHADER_STAGE_FRAGMENT_BIT, "shader.frag", BORDER_FRAGMENT)};
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      INFO(PipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1, &(VkFormat){WINDOW_FORMAT}),
      .stageCount = COUNT(stages), stages,
      INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
           .vertexBindingDescriptionCount = 1, &(VkVertexInputBindingDescription){.stride = sizeof *CORNERS},
           1, &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32_SFLOAT}),
      INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
           .viewportCount = 1, &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1}, 1, &(VkRect2D){.extent = {WIDTH, HEIGHT}}),
      INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .depthClampEnable = true, .lineWidth = 1),
      INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1),
      .pColorBlendState = INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
           .attachmentCount = 1, &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      INFO(PipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO,
           .dynamicStateCount = 1, &(VkDynamicState){VK_DYNAMIC_STATE_CULL_MODE}),
      layout), NULL, &pipeline));
}

static void setup(void) {
  replace_layout(1, &(VkDescriptorSetLayout){set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, BINDINGS)});
  create_pipeline();
  indices = buffer("Indices", VK_BUFFER_USAGE_INDEX_BUFFER_BIT, 6, (uint8_t[]){0, 1, 2, 3, 2, 1});

  const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  VkImage red = image("Red", format, 2, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  texture = (VkDescriptorImageInfo){NULL, view(red, format, 0), LAYOUT(SHADER_READ_ONLY_OPTIMAL)};
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO,
      INFO(SamplerCustomBorderColorCreateInfoEXT, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, NULL, {{1, 1, 0, 1}}, format),
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
      .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT), NULL, &texture.sampler));
  RECORD("Setup") {
    transition(red, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
    clear_mip(red, 0, RED);
    transition(red, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  }
  submit_setup();
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    RENDERING(view(window_image, WINDOW_FORMAT, 0)) {
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      EXTENSION(vkCmdSetCullModeEXT)(cmd, VK_CULL_MODE_NONE);
      EXTENSION(vkCmdPushDescriptorSetKHR)(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1,
          INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 1, BINDINGS[TEXTURE], &texture));
      vkCmdBindVertexBuffers(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0});
      vkCmdBindIndexBuffer(cmd, indices.handle, 0, VK_INDEX_TYPE_UINT8_EXT);
      vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof(Quad), &(Quad){{0, 0, 32, 32}, .depth = 2});
      vkCmdDrawIndexed(cmd, 6, 1, 0, 0, 0);
    }
    finish_window();
  }
  submit_frame();
}
