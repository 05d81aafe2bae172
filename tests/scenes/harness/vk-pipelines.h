// Shaders and pipelines. All of them share one layout: a Quad in push constants, and one set of four bindings.
#pragma once
#include "vk-device.h"

static const VkDescriptorType BINDINGS[] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                            VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
enum { TEXTURE, UNIFORMS, STORAGE, STORAGE_IMAGE };

static VkPipelineLayout layout;
static VkDescriptorSet set;

static void create_layout(void) {
  VkDescriptorSetLayoutBinding bindings[COUNT(BINDINGS)];
  VkDescriptorPoolSize sizes[COUNT(BINDINGS)];
  for (uint32_t i = 0; i < COUNT(BINDINGS); i++) {
    bindings[i] = (VkDescriptorSetLayoutBinding){i, BINDINGS[i], 1, VK_SHADER_STAGE_ALL};
    sizes[i] = (VkDescriptorPoolSize){BINDINGS[i], 1};
  }
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = COUNT(bindings), bindings), NULL, &set_layout));
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1, COUNT(sizes), sizes), NULL, &pool));
  CHECK(vkAllocateDescriptorSets(device,
      INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &set_layout), &set));
  CHECK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1, &set_layout, 1, &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(Quad)}), NULL, &layout));
}

static void describe(uint32_t binding, const VkDescriptorImageInfo *image, const VkDescriptorBufferInfo *buffer) {
  vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, NULL, set, binding,
      .descriptorCount = 1, BINDINGS[binding], image, buffer), 0, NULL);
}

static void describe_buffer(uint32_t binding, Buffer buffer) {
  describe(binding, NULL, &(VkDescriptorBufferInfo){buffer.handle, 0, VK_WHOLE_SIZE});
}

static void describe_texture(VkImageView view) {
  VkSampler sampler;
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &sampler));
  NAME(SAMPLER, sampler, "Nearest");
  describe(TEXTURE, &(VkDescriptorImageInfo){sampler, view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}, NULL);
}

// Compiles GLSL that leaves out the #version line, and keeps the source in the SPIR-V.
static VkPipelineShaderStageCreateInfo shader(VkShaderStageFlagBits stage, const char *file_name, const char *body) {
  FILE *file = fopen(file_name, "w");
  REQUIRE(file && fprintf(file, "#version 460%s", body) > 0 && !fclose(file));
  char command[128];
  snprintf(command, sizeof command, "glslangValidator --quiet -V -g -o shader.spv %s", file_name);
  REQUIRE(!system(command) && (file = fopen("shader.spv", "rb")));
  static uint32_t words[16384];
  size_t size = fread(words, 1, sizeof words, file);
  fclose(file);
  VkShaderModule module;
  CHECK(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, words), NULL, &module));
  return *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, module, "main");
}

static VkPipeline compute_pipeline(const char *name, const char *source) {
  VkPipeline made;
  CHECK(vkCreateComputePipelines(device, NULL, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
      .stage = shader(VK_SHADER_STAGE_COMPUTE_BIT, "shader.comp", source), layout), NULL, &made));
  NAME(PIPELINE, made, name);
  return made;
}

// With a `sample_mask`, it has four samples and writes those.
typedef struct {
  VkRenderPass pass;
  const char *vertex, *fragment;
  bool strip, additive, no_vertex_buffer;
  uint32_t subpass, sample_mask;
} Graphics;

static VkPipeline graphics_pipeline(const char *name, Graphics wanted) {
  VkPipelineShaderStageCreateInfo stages[] = {shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", wanted.vertex),
                                              shader(VK_SHADER_STAGE_FRAGMENT_BIT, "shader.frag", wanted.fragment)};
  uint32_t inputs = !wanted.no_vertex_buffer;
  VkPipeline made;
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = COUNT(stages), stages,
      INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
           .vertexBindingDescriptionCount = inputs, &(VkVertexInputBindingDescription){.stride = sizeof *CORNERS},
           inputs, &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32_SFLOAT}),
      INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
           .topology = wanted.strip ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
           .viewportCount = 1, &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1}, 1, &(VkRect2D){.extent = {WIDTH, HEIGHT}}),
      INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
      INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
           .rasterizationSamples = wanted.sample_mask ? 4 : 1, .pSampleMask = wanted.sample_mask ? &wanted.sample_mask : NULL),
      INFO(PipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
           .depthTestEnable = true, .depthWriteEnable = true, VK_COMPARE_OP_LESS),
      INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
           &(VkPipelineColorBlendAttachmentState){wanted.additive, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE,
                                                  .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf}),
      .layout = layout, wanted.pass, wanted.subpass), NULL, &made));
  NAME(PIPELINE, made, name);
  return made;
}

#define QUAD_CONSTANTS "\nlayout(push_constant) uniform Quad { vec4 rect; vec4 colour; float depth; };"

static const char QUAD_VERTEX[] = QUAD_CONSTANTS R"(
layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;

void main() {
  vec2 pixel = rect.xy + corner * rect.zw + vec2(16 * gl_InstanceIndex, 0);
  uv = corner;
  gl_Position = vec4(pixel / 32.0 - 1.0, depth, 1.0);
}
)";

static const char FLAT_FRAGMENT[] = QUAD_CONSTANTS R"(
layout(location = 0) out vec4 result;

void main() {
  result = colour;
}
)";

static const char PICTURE_FRAGMENT[] = R"(
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
  result = texture(picture, uv);
}
)";
