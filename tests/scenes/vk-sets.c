// Eight draws with one descriptor set and one pushed set. Each fills the next 8 x 8 cell of the top row from one descriptor.
//
//   Marker    Binding     Holds                                                                      Colour
//   Swizzled  0           Levels 1 to 2 of "Levels", as B, G, R, 1. Its level 1 is red               blue
//   Border    0           The same, with a sampler that clamps U to a custom border                  (51, 102, 51)
//   Run on    3[1]        Bytes 512 to 527 of "Colours", from a write that starts in binding 2       cyan
//   Dynamic   4[1]        Bytes 768 to 783: a descriptor at 256, and a dynamic offset of 512         white
//   Inline    5           An inline block. The frame overwrites its green with 1                     yellow
//   Pushed    set 1, 0    Bytes 0 to 15                                                              red
//   High      8[700]      "Green". The set has 1,024 of a possible 2,048, and the first 300 are "Red"  green
//   Copied    8[900]      A copy of 8[700], made between the two submits                             green
//
// Binding 2 is declared both as `first` and as `alias`. Binding 6 is an immutable sampler that takes the least texel.
// After the last draw, a set of another layout is bound as set 0, which disturbs set 1.
#include "harness/vk-extended.h"

#define TYPE(NAME) VK_DESCRIPTOR_TYPE_##NAME
#define WRITE(...) INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, __VA_ARGS__)

static const char FRAGMENT[] = "\n#extension GL_EXT_nonuniform_qualifier : require" QUAD_CONSTANTS R"(
layout(binding = 0) uniform sampler2D levels;
layout(binding = 2) uniform First { vec4 value; } first;
layout(binding = 2) uniform Alias { float red; } alias;
layout(binding = 3) uniform Later { vec4 value; } later[2];
layout(binding = 4) uniform Moved { vec4 value; } moved[2];
layout(binding = 5) uniform Inline { vec4 value; } block;
layout(binding = 8) uniform sampler2D many[];
layout(set = 1, binding = 0) uniform Pushed { vec4 value; } pushed;
layout(location = 0) out vec4 result;

void main() {
  switch (int(rect.x) / 8) {
    case 0: result = textureLod(levels, vec2(0.5), 0); break;
    case 1: result = textureLod(levels, vec2(2, 0.5), 0); break;
    case 2: result = later[1].value * first.value.a * alias.red; break;
    case 3: result = moved[1].value; break;
    case 4: result = block.value; break;
    case 5: result = pushed.value; break;
    default: result = textureLod(many[int(colour.r)], vec2(0.5), 0);
  }
}
)";

static VkPipeline reader;
static Buffer colours;
static VkPipelineLayout other_layout;
static VkDescriptorSet other_set;

static void extend(VkDeviceCreateInfo *info) {
  static const char *extensions[] = {"VK_KHR_swapchain", "VK_KHR_push_descriptor", "VK_EXT_inline_uniform_block",
                                     "VK_EXT_custom_border_color"};
  static VkPhysicalDeviceInlineUniformBlockFeatures blocks = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INLINE_UNIFORM_BLOCK_FEATURES, .inlineUniformBlock = true};
  static VkPhysicalDeviceCustomBorderColorFeaturesEXT borders = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT, .customBorderColors = true};
  static VkPhysicalDeviceFeatures features = {.shaderSampledImageArrayDynamicIndexing = true};
  VkPhysicalDeviceVulkan12Features *core = (VkPhysicalDeviceVulkan12Features *)info->pNext;
  core->runtimeDescriptorArray = true;
  core->descriptorBindingPartiallyBound = true;
  core->descriptorBindingVariableDescriptorCount = true;
  core->samplerFilterMinmax = true;
  add_features(info, &blocks);
  add_features(info, &borders);
  info->pEnabledFeatures = &features;
  info->enabledExtensionCount = COUNT(extensions);
  info->ppEnabledExtensionNames = extensions;
}

static VkSampler sampler(const char *name, const VkSamplerCreateInfo *info) {
  VkSampler made;
  CHECK(vkCreateSampler(device, info, NULL, &made));
  NAME(SAMPLER, made, name);
  return made;
}

// It replaces the harness's layout and set.
static void create_sets(void) {
  other_layout = layout;
  other_set = set;
  VkSampler least = sampler("Least", INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO,
      INFO(SamplerReductionModeCreateInfo, SAMPLER_REDUCTION_MODE_CREATE_INFO, NULL, VK_SAMPLER_REDUCTION_MODE_MIN),
      .borderColor = VK_BORDER_COLOR_INT_OPAQUE_WHITE));
  const VkShaderStageFlags stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  VkDescriptorSetLayoutBinding bindings[] = {
      {8, TYPE(COMBINED_IMAGE_SAMPLER), 2048, stage}, {0, TYPE(COMBINED_IMAGE_SAMPLER), 1, stage},
      {2, TYPE(UNIFORM_BUFFER), 1, stage},            {3, TYPE(UNIFORM_BUFFER), 2, stage},
      {4, TYPE(UNIFORM_BUFFER_DYNAMIC), 2, stage},    {5, TYPE(INLINE_UNIFORM_BLOCK), 16, stage},
      {6, TYPE(SAMPLER), 1, stage, &least}};
  VkDescriptorBindingFlags flags[COUNT(bindings)] = {
      VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT};
  VkDescriptorSetLayout layouts[2];
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      INFO(DescriptorSetLayoutBindingFlagsCreateInfo, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, COUNT(flags), flags),
      0, COUNT(bindings), bindings), NULL, &layouts[0]));
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &(VkDescriptorSetLayoutBinding){0, TYPE(UNIFORM_BUFFER), 1, stage}),
      NULL, &layouts[1]));
  CHECK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 2, layouts, 1, &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(Quad)}), NULL, &layout));

  VkDescriptorPoolSize sizes[COUNT(bindings)];
  for (uint32_t i = 0; i < COUNT(bindings); i++) sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, bindings[i].descriptorCount};
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
      INFO(DescriptorPoolInlineUniformBlockCreateInfo, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, NULL, 1),
      0, 1, COUNT(sizes), sizes), NULL, &pool));
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
      INFO(DescriptorSetVariableDescriptorCountAllocateInfo, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO,
           NULL, 1, &(uint32_t){1024}), pool, 1, layouts), &set));
}

static VkImage texture(const char *name, uint32_t mips, const Colour *colours) {
  VkImage made = image(name, VK_FORMAT_R8G8B8A8_UNORM, 8, mips, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  RECORD("Fill") {
    transition(made, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
    for (uint32_t mip = 0; mip < mips; mip++) clear_mip(made, mip, colours[mip]);
    transition(made, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  }
  submit_setup();
  return made;
}

static void update(const VkWriteDescriptorSet *write) { vkUpdateDescriptorSets(device, 1, write, 0, NULL); }

static void write_texture(uint32_t binding, uint32_t element, VkSampler sampler, VkImageView view) {
  update(WRITE(NULL, set, binding, element, 1, TYPE(COMBINED_IMAGE_SAMPLER),
               &(VkDescriptorImageInfo){sampler, view, LAYOUT(SHADER_READ_ONLY_OPTIMAL)}));
}

static void write_inline(uint32_t offset, uint32_t size, const void *bytes) {
  update(WRITE(INFO(WriteDescriptorSetInlineUniformBlock, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, NULL, size, bytes),
               set, 5, offset, size, TYPE(INLINE_UNIFORM_BLOCK)));
}

static void write_textures(void) {
  VkImageView swizzled;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO,
      .image = texture("Levels", 4, (Colour[]){WHITE, RED, GREEN, YELLOW}), VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_R8G8B8A8_UNORM,
      {VK_COMPONENT_SWIZZLE_B, VK_COMPONENT_SWIZZLE_IDENTITY, VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_ONE},
      {VK_IMAGE_ASPECT_COLOR_BIT, 1, 2, 0, 1}), NULL, &swizzled));
  write_texture(0, 0, sampler("Bordered", INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO,
      INFO(SamplerCustomBorderColorCreateInfoEXT, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, NULL,
           {{0.2, 0.4, 0.2, 1}}, VK_FORMAT_R8G8B8A8_UNORM),
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, .maxLod = 1, VK_BORDER_COLOR_FLOAT_CUSTOM_EXT)), swizzled);

  VkSampler nearest = sampler("Nearest", INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO));
  VkImageView red = view(texture("Red", 1, &RED), VK_FORMAT_R8G8B8A8_UNORM, 0);
  for (uint32_t element = 0; element < 300; element++) write_texture(8, element, nearest, red);
  write_texture(8, 700, nearest, view(texture("Green", 1, &GREEN), VK_FORMAT_R8G8B8A8_UNORM, 0));
}

static void setup(void) {
  create_sets();
  write_textures();
  write_inline(0, sizeof(Colour), &RED);
  Colour values[64] = {[0] = RED, [16] = BLUE, [32] = CYAN, [48] = WHITE};
  colours = buffer("Colours", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, sizeof values, values);
  reader = graphics_pipeline("Reader", (Graphics){window_pass, QUAD_VERTEX, FRAGMENT});
}

static void bind_all(void) {
  vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, reader);
  vkCmdBindVertexBuffers(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0});
  vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 2, (uint32_t[]){256, 512});
  EXTENSION(vkCmdPushDescriptorSetKHR)(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 1, 1,
      WRITE(.descriptorCount = 1, TYPE(UNIFORM_BUFFER), NULL, &(VkDescriptorBufferInfo){colours.handle, 0, 16}));
}

static void draw_cell(const char *name, int cell, int element) {
  vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof(Quad), &(Quad){{8 * cell, 0, 8, 8}, {element}});
  REGION(name) vkCmdDraw(cmd, 6, 1, 0, 0);
}

static void frame(void) {
  VkDescriptorBufferInfo ranges[] = {{colours.handle, 0, 16}, {colours.handle, 256, 16}, {colours.handle, 512, 16}};
  update(WRITE(NULL, set, 2, 0, 3, TYPE(UNIFORM_BUFFER), NULL, ranges));
  update(WRITE(NULL, set, 4, 0, 2, TYPE(UNIFORM_BUFFER_DYNAMIC), NULL, ranges));
  write_inline(4, 4, &(float){1});
  RECORD("First") {
    clear_window();
    WINDOW_PASS(INLINE) {
      bind_all();
      const char *names[] = {"Swizzled", "Border", "Run on", "Dynamic", "Inline", "Pushed", "High"};
      for (int cell = 0; cell < COUNT(names); cell++) draw_cell(names[cell], cell, 700);
    }
  }
  submit(queue, 1, &cmd, acquired, NULL);
  CHECK(vkQueueWaitIdle(queue));

  vkUpdateDescriptorSets(device, 0, NULL, 1, INFO(CopyDescriptorSet, COPY_DESCRIPTOR_SET, NULL, set, 8, 700, set, 8, 900, 1));
  RECORD("Second") {
    full_barrier();
    WINDOW_PASS(INLINE) {
      bind_all();
      draw_cell("Copied", 7, 900);
      vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, other_layout, 0, 1, &other_set, 0, NULL);
    }
    finish_window();
  }
  submit(queue, 1, &cmd, NULL, rendered);
}
