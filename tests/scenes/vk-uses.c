// What reads and writes each resource, and which part of it.
//
// Green   is element 700 of an array of 1,000 textures, and Red is all the others. Two draws index that array.
// Values  has two halves of 256 bytes. Read has the first half as a readonly storage buffer, Write writes the
//         second half, and Write other writes another buffer. Both reads have a half as their uniform buffer.
// Layers  has three. A pass has a view of the last two and a framebuffer of one, so it draws to layer 1.
// Depth   has its depth cleared and stored by that pass, and its stencil discarded at both ends. A second pass has its depth
//         read-only. Dynamic rendering, in two parts, clears its stencil and then discards that.
// Linear  is written through a mapping, and copied to bytes 64 to 127 of Readback.
#define EXTRAS true
#include "harness/vk-extended.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define BOTH (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)
#define STENCIL_ONLY LAYOUT(DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL)
#define LOAD(OP) VK_ATTACHMENT_LOAD_OP_##OP
#define STORE(OP) VK_ATTACHMENT_STORE_OP_##OP

enum { ELEMENTS = 1000, GREEN_ELEMENT = 700, HALF = 256 };

static const char INDEX_FRAGMENT[] = QUAD_CONSTANTS R"(
layout(binding = 0) uniform sampler2D pictures[1000];
layout(location = 0) out vec4 result;

void main() {
  result = texture(pictures[int(colour.r)], vec2(0.5));
}
)";

static const char READ_COMPUTE[] = R"(
layout(local_size_x = 1) in;
layout(binding = 1) uniform Scale { float scale; };
layout(binding = 2) readonly buffer Source { float source; };
shared float product;

void main() {
  product = scale * source;
}
)";

static const char WRITE_COMPUTE[] = R"(
layout(local_size_x = 1) in;
layout(binding = 2) buffer Target { float target; };

void main() {
  target = 3.0;
}
)";

static VkDescriptorSet pictures, first_half, second_half, elsewhere;
static VkPipeline indexing, flat, reader, writer;
static VkRenderPass writing_pass, testing_pass;
static VkFramebuffer writing_target, testing_target;
static VkImageView depth_view;
static VkImage linear;
static Buffer values, other, arguments, count, condition, readback;
static void *linear_texels;

static void extend(VkDeviceCreateInfo *info) {
  static const char *extensions[] = {"VK_KHR_swapchain", "VK_EXT_conditional_rendering", "VK_KHR_dynamic_rendering"};
  static VkPhysicalDeviceDynamicRenderingFeatures dynamic = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, NULL, true};
  add_features(info, &dynamic);
  ((VkPhysicalDeviceFeatures *)info->pEnabledFeatures)->shaderSampledImageArrayDynamicIndexing = true;
  info->enabledExtensionCount = COUNT(extensions);
  info->ppEnabledExtensionNames = extensions;
}

static VkImageView view_of(VkImage image, VkFormat format, VkImageSubresourceRange range) {
  VkImageView made;
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
      VK_IMAGE_VIEW_TYPE_2D_ARRAY, format, .subresourceRange = range), NULL, &made));
  return made;
}

// With `texels`, it is linear and mapped.
static VkImage colour_image(const char *name, uint32_t side, uint32_t layers, VkImageUsageFlags usage, void **texels) {
  VkImage made;
  VkMemoryRequirements needs;
  CHECK(vkCreateImage(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, COLOUR_FORMAT,
      {side, side, 1}, 1, layers, 1, texels ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL, usage), NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CHECK(vkBindImageMemory(device, made, memory, 0));
  if (texels) CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, texels));
  if (texels) memset(*texels, 0, needs.size);
  NAME(IMAGE, made, name);
  return made;
}

static VkImageView plain_texture(const char *name, Colour colour) {
  VkImage made = image(name, COLOUR_FORMAT, 4, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  transition(made, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
  clear_mip(made, 0, colour);
  transition(made, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
  return view(made, COLOUR_FORMAT, 0);
}

static void create_buffers(void) {
  static const float eights[128] = {[0 ... 127] = 8};
  values = buffer("Values", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizeof eights, eights);
  other = buffer("Other", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, HALF, eights);
  readback = buffer("Readback", VK_BUFFER_USAGE_TRANSFER_DST_BIT, HALF, eights);
  arguments = buffer("Arguments", VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, 32, (uint32_t[]){6, 1, 0, 0, 6, 1, 0, 0});
  count = buffer("Count", VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, 8, (uint32_t[]){0, 1});
  condition = buffer("Condition", VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT, 8, (uint32_t[]){0, 1});
}

static VkDescriptorSet buffer_set(VkDescriptorPool pool, VkDescriptorSetLayout of, VkDeviceSize uniforms, Buffer storage, VkDeviceSize offset) {
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &of), &set));
  describe(UNIFORMS, NULL, &(VkDescriptorBufferInfo){values.handle, uniforms, HALF});
  describe(STORAGE, NULL, &(VkDescriptorBufferInfo){storage.handle, offset, HALF});
  return set;
}

// Graphics has a layout with the array, and compute one with the buffers.
static VkPipelineLayout array_layout, buffer_layout;

static VkDescriptorSetLayout create_layouts(uint32_t count, const VkDescriptorSetLayoutBinding *bindings) {
  VkDescriptorSetLayout made;
  CHECK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = count, bindings), NULL, &made));
  CHECK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1, &made, 1, &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(Quad)}), NULL, &layout));
  return made;
}

static void create_sets(VkImageView red, VkImageView green) {
  static VkDescriptorImageInfo elements[ELEMENTS];
  VkDescriptorPool pool;
  VkSampler sampler;
  CHECK(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &sampler));
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 4, 3,
      (VkDescriptorPoolSize[]){{BINDINGS[TEXTURE], ELEMENTS}, {BINDINGS[UNIFORMS], 3}, {BINDINGS[STORAGE], 3}}), NULL, &pool));

  VkDescriptorSetLayout buffers = create_layouts(2, (VkDescriptorSetLayoutBinding[]){
      {UNIFORMS, BINDINGS[UNIFORMS], 1, VK_SHADER_STAGE_ALL}, {STORAGE, BINDINGS[STORAGE], 1, VK_SHADER_STAGE_ALL}});
  buffer_layout = layout;
  first_half = buffer_set(pool, buffers, 0, values, 0);
  second_half = buffer_set(pool, buffers, 0, values, HALF);
  elsewhere = buffer_set(pool, buffers, HALF, other, 0);

  VkDescriptorSetLayout array = create_layouts(1, &(VkDescriptorSetLayoutBinding){TEXTURE, BINDINGS[TEXTURE], ELEMENTS, VK_SHADER_STAGE_ALL});
  array_layout = layout;
  for (int i = 0; i < ELEMENTS; i++)
    elements[i] = (VkDescriptorImageInfo){sampler, i == GREEN_ELEMENT ? green : red, LAYOUT(SHADER_READ_ONLY_OPTIMAL)};
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &array), &pictures));
  vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, NULL, pictures,
      .descriptorCount = ELEMENTS, BINDINGS[TEXTURE], elements), 0, NULL);
}

static void create_passes(void) {
  const VkImageLayout general = LAYOUT(GENERAL), attached = LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
  VkImage layers = colour_image("Layers", WIDTH, 3, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, NULL);
  VkImage depth = image("Depth", DEPTH_FORMAT, WIDTH, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
  depth_view = view_of(depth, DEPTH_FORMAT, (VkImageSubresourceRange){BOTH, 0, 1, 0, 1});
  // A colour attachment has no stencil, so the operations for that mean nothing.
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = 2, (VkAttachmentDescription[]){
      {0, COLOUR_FORMAT, 1, LOAD(DONT_CARE), STORE(STORE), LOAD(CLEAR), STORE(DONT_CARE), LAYOUT(UNDEFINED), general},
      {0, DEPTH_FORMAT, 1, LOAD(CLEAR), STORE(STORE), LOAD(DONT_CARE), STORE(DONT_CARE), LAYOUT(UNDEFINED), STENCIL_ONLY}},
      1, &(VkSubpassDescription){.colorAttachmentCount = 1, &(VkAttachmentReference){0, general},
                                 .pDepthStencilAttachment = &(VkAttachmentReference){1, attached}}), NULL, &writing_pass));
  writing_target = framebuffer(writing_pass, 2,
      (VkImageView[]){view_of(layers, COLOUR_FORMAT, (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1, 2}), depth_view});
  CHECK(vkCreateRenderPass(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
      .attachmentCount = 1, &(VkAttachmentDescription){0, DEPTH_FORMAT, 1, .initialLayout = STENCIL_ONLY, STENCIL_ONLY},
      1, &(VkSubpassDescription){.pDepthStencilAttachment = &(VkAttachmentReference){0, STENCIL_ONLY}}),
      NULL, &testing_pass));
  testing_target = framebuffer(testing_pass, 1, &depth_view);
}

static void setup(void) {
  create_buffers();
  create_passes();
  linear = colour_image("Linear", 4, 1, VK_IMAGE_USAGE_TRANSFER_SRC_BIT, &linear_texels);
  RECORD("Setup") {
    create_sets(plain_texture("Red", RED), plain_texture("Green", GREEN));
    transition(linear, LAYOUT(UNDEFINED), LAYOUT(GENERAL));
  }
  submit_setup();
  layout = buffer_layout;
  reader = compute_pipeline("Reader", READ_COMPUTE);
  writer = compute_pipeline("Writer", WRITE_COMPUTE);
  layout = array_layout;
  indexing = graphics_pipeline("Indexing", (Graphics){window_pass, QUAD_VERTEX, INDEX_FRAGMENT});
  flat = graphics_pipeline("Flat", (Graphics){writing_pass, QUAD_VERTEX, FLAT_FRAGMENT});
}

static void dispatch(VkPipeline pipeline, VkDescriptorSet buffers) {
  set = buffers;
  bind(VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(cmd, 1, 1, 1);
  full_barrier();
}

static void compute(void) {
  layout = buffer_layout;
  REGION("Read") dispatch(reader, first_half);
  REGION("Write") dispatch(writer, second_half);
  REGION("Write other") dispatch(writer, elsewhere);
  REGION("Read unwritten") dispatch(reader, first_half);
  REGION("Read written") dispatch(reader, elsewhere);
}

static void render_stencil(VkRenderingFlags flags) {
  EXTENSION(vkCmdBeginRenderingKHR)(cmd, INFO(RenderingInfo, RENDERING_INFO, NULL, flags, {.extent = {WIDTH, HEIGHT}}, 1,
      .pStencilAttachment = INFO(RenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL, depth_view,
                                 STENCIL_ONLY, .loadOp = LOAD(CLEAR), STORE(DONT_CARE))));
  EXTENSION(vkCmdEndRenderingKHR)(cmd);
}

static void draw(void) {
  layout = array_layout;
  set = pictures;
  REGION("Load") begin_pass(writing_pass, writing_target, VK_SUBPASS_CONTENTS_INLINE);
  REGION("Draw") draw_quad(flat, (Quad){{0, 0, 64, 64}, BLUE, 0.5});
  REGION("Store") vkCmdEndRenderPass(cmd);
  full_barrier();
  REGION("Read-only") AROUND(begin_pass(testing_pass, testing_target, VK_SUBPASS_CONTENTS_INLINE), vkCmdEndRenderPass(cmd));
  full_barrier();
  REGION("Suspended") render_stencil(VK_RENDERING_SUSPENDING_BIT);
  REGION("Resumed") render_stencil(VK_RENDERING_RESUMING_BIT);

  WINDOW_PASS(INLINE) {
    REGION("Index") draw_quad(indexing, (Quad){{0, 0, 32, 64}, {GREEN_ELEMENT}});
    REGION("Counted") {
      EXTENSION(vkCmdBeginConditionalRenderingEXT)(cmd,
          INFO(ConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, NULL, condition.handle, 4));
      vkCmdDrawIndirectCount(cmd, arguments.handle, 0, count.handle, 4, 2, 16);
      EXTENSION(vkCmdEndConditionalRenderingEXT)(cmd);
    }
  }
}

static void frame(void) {
  memset(linear_texels, 255, 16);
  RECORD("Frame commands") {
    REGION("Window") clear_window();
    compute();
    draw();
    REGION("Read back") vkCmdCopyImageToBuffer(cmd, linear, LAYOUT(GENERAL), readback.handle, 1,
        &(VkBufferImageCopy){64, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1}, .imageExtent = {4, 4, 1}});
    finish_window();
  }
  submit_frame();
}
