// What replay adapts on a device with few extensions: dynamic rendering, dynamic state, pushed descriptors and rare
// vertex formats. A fragment is tint.rgb * tint.a * scale + bias, where the tint is an attribute and the others are pushed.
//
// The first pass has the window, and depth and stencil. Its draws fill cells of 8 x 8:
//
//   Row 0  Pushed      Pushes both blocks                            red
//          Added       Pushes only the bias, with a template         yellow
//          Masked      Writes no colour, and a stencil of 1
//          Stencilled  Covers that cell and the next, where it is 1  yellow, background
//          Culled                                                    background
//          Strip       Four vertices                                 yellow
//          Behind      Wants a greater depth                         background
//          Before      Wants a lesser one                            yellow
//   Row 1  One cell for each of FORMATS, with a scale and a bias of 0.4
//
// The second pass has four samples, is suspended between its two draws, and resolves to "Resolved", which starts blue.
// It clears to black, and draws 0, 0, 8 x 8 and 8, 8, 8 x 8 in the tint "Changing", which the frame turns from red to
// green. A dispatch that was bound before that pass then writes 7 to "Written".
#include "harness/vk-device-request.h"

#define DYNAMIC(...) INFO(PipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO, \
    .dynamicStateCount = COUNT(((VkDynamicState[]){__VA_ARGS__})), (VkDynamicState[]){__VA_ARGS__})
#define STATE(NAME) VK_DYNAMIC_STATE_##NAME
#define SET(Name, ...) EXTENSION(vkCmdSet##Name##EXT)(cmd, __VA_ARGS__)
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT

static const char TINTED_VERTEX[] = QUAD_CONSTANTS R"(
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 given;
layout(location = 0) out vec3 tint;

void main() {
  tint = given.rgb * given.a;
  gl_Position = vec4((rect.xy + corner * rect.zw) / 32.0 - 1.0, 0.5, 1.0);
}
)";

static const char TINTED_FRAGMENT[] = R"(
layout(binding = 0) uniform Scale { vec4 scale; };
layout(binding = 1) uniform Bias { vec4 bias; };
layout(location = 0) in vec3 tint;
layout(location = 0) out vec4 result;

void main() {
  result = vec4(tint * scale.rgb + bias.rgb, 1);
}
)";

static const char WRITE_COMPUTE[] = R"(
layout(binding = 2) buffer Written { uint written; };

void main() {
  written = 7;
}
)";

typedef struct { const char *name; VkFormat format; uint32_t size; uint8_t bytes[8]; } Tint;

static const Tint WHITE_TINT = {"White", VK_FORMAT_R8G8B8A8_UNORM, 4, {255, 255, 255, 255}};
static const Tint FORMATS[] = {
    {"R8G8B8_UNORM", VK_FORMAT_R8G8B8_UNORM, 3, {255, 0, 51}},                                    // 204, 102, 122
    {"R8G8B8_SNORM", VK_FORMAT_R8G8B8_SNORM, 3, {0x80, 0x7f, 0}},                                 // 0, 204, 102
    {"R16G16B16_SFLOAT", VK_FORMAT_R16G16B16_SFLOAT, 6, {0, 0x38, 0, 0xbc, 0, 0x3c}},             // 153, 0, 204
    {"R8G8B8A8_USCALED", VK_FORMAT_R8G8B8A8_USCALED, 4, {0, 1, 0, 1}},                            // 102, 204, 102
    {"R16G16_SSCALED", VK_FORMAT_R16G16_SSCALED, 4, {0xff, 0xff, 1, 0}},                          // 0, 204, 102
    {"A2R10G10B10_SNORM", VK_FORMAT_A2R10G10B10_SNORM_PACK32, 4, {0xff, 0x01, 0x00, 0x60}},       // 0, 102, 204
    {"B8G8R8_UNORM", VK_FORMAT_B8G8R8_UNORM, 3, {255, 0, 0}},                                     // 102, 102, 204
    {"B10G11R11_UFLOAT", VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, {0x80, 0x03, 0x00, 0x78}}};        // 153, 102, 204

enum { SCALE, BIAS, WRITTEN };

static VkPipeline dynamic, fixed, writing;
static VkDescriptorUpdateTemplate bias_template;
static Buffer white, tints[COUNT(FORMATS)], changing, written;
static Buffer zero, one, red, green, part;
static VkImageView depth_view, samples_view, resolved_view;

static void extend_device(DeviceRequest *request) {
  static VkPhysicalDeviceExtendedDynamicStateFeaturesEXT state = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceExtendedDynamicState2FeaturesEXT state_2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceColorWriteEnableFeaturesEXT writes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COLOR_WRITE_ENABLE_FEATURES_EXT, NULL, true};
  static VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT input = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT, NULL, true};
  add_dynamic_rendering(request);
  add_extension(request, "VK_EXT_extended_dynamic_state", &state);
  add_extension(request, "VK_EXT_extended_dynamic_state2", &state_2);
  add_extension(request, "VK_EXT_color_write_enable", &writes);
  add_extension(request, "VK_EXT_vertex_input_dynamic_state", &input);
  add_extension(request, "VK_KHR_push_descriptor", NULL);
}

static void create_pipelines(void) {
  VkPipelineShaderStageCreateInfo stages[] = {shader(VK_SHADER_STAGE_VERTEX_BIT, "shader.vert", TINTED_VERTEX),
                                              shader(VK_SHADER_STAGE_FRAGMENT_BIT, "shader.frag", TINTED_FRAGMENT)};
  VkPipelineRenderingCreateInfo *formats =
      INFO(PipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1, &(VkFormat){WINDOW_FORMAT});
  VkPipelineMultisampleStateCreateInfo *samples =
      INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 4);
  VkGraphicsPipelineCreateInfo *info = INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, formats,
      .stageCount = COUNT(stages), stages,
      INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
           .vertexBindingDescriptionCount = 2, (VkVertexInputBindingDescription[]){{0}, {1}},
           2, (VkVertexInputAttributeDescription[]){{0, 0, VK_FORMAT_R32G32_SFLOAT}, {1, 1, VK_FORMAT_R8G8B8_UNORM}}),
      INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO),
      INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
      samples,
      INFO(PipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
           .front = {.compareMask = 0xff, 0xff, 1}, {.compareMask = 0xff, 0xff, 1}),
      INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
           .attachmentCount = 1, &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      DYNAMIC(STATE(VIEWPORT_WITH_COUNT), STATE(SCISSOR_WITH_COUNT), STATE(VERTEX_INPUT_BINDING_STRIDE)),
      layout);
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, info, NULL, &fixed));
  NAME(PIPELINE, fixed, "Fixed");

  samples->rasterizationSamples = 1;
  formats->depthAttachmentFormat = formats->stencilAttachmentFormat = DEPTH_FORMAT;
  info->pVertexInputState = NULL;
  info->pDynamicState = DYNAMIC(STATE(VIEWPORT_WITH_COUNT), STATE(SCISSOR_WITH_COUNT), STATE(VERTEX_INPUT_EXT), STATE(CULL_MODE),
      STATE(PRIMITIVE_TOPOLOGY), STATE(DEPTH_TEST_ENABLE), STATE(DEPTH_COMPARE_OP), STATE(STENCIL_TEST_ENABLE), STATE(STENCIL_OP),
      STATE(RASTERIZER_DISCARD_ENABLE), STATE(COLOR_WRITE_ENABLE_EXT));
  CHECK(vkCreateGraphicsPipelines(device, NULL, 1, info, NULL, &dynamic));
  NAME(PIPELINE, dynamic, "Dynamic");
  writing = compute_pipeline("Writing", WRITE_COMPUTE);
}

// One vertex of other bytes, and then six of the tint, which end where the buffer does.
static Buffer tint_buffer(Tint tint) {
  uint8_t bytes[7 * sizeof tint.bytes];
  memset(bytes, 0x11, tint.size);
  for (int vertex = 1; vertex < 7; vertex++) memcpy(bytes + vertex * tint.size, tint.bytes, tint.size);
  return buffer(tint.name, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, 7 * tint.size, bytes);
}

static Buffer block(const char *name, Colour value) { return buffer(name, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, sizeof value, &value); }

static VkImage target(const char *name, VkFormat format, VkSampleCountFlagBits samples, VkImageUsageFlags usage) {
  VkImage made;
  VkMemoryRequirements needs;
  CHECK(vkCreateImage(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, format,
      {WIDTH, HEIGHT, 1}, 1, 1, samples, .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT), NULL, &made));
  vkGetImageMemoryRequirements(device, made, &needs);
  CHECK(vkBindImageMemory(device, made, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  NAME(IMAGE, made, name);
  return made;
}

static void create_targets(void) {
  const VkImageSubresourceRange both = {VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1};
  VkImage depth = target("Depth", DEPTH_FORMAT, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  VkImage samples = target("Samples", WINDOW_FORMAT, 4, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  VkImage resolved = target("Resolved", WINDOW_FORMAT, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  CHECK(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = depth,
      VK_IMAGE_VIEW_TYPE_2D, DEPTH_FORMAT, .subresourceRange = both), NULL, &depth_view));
  samples_view = view(samples, WINDOW_FORMAT, 0);
  resolved_view = view(resolved, WINDOW_FORMAT, 0);
  RECORD("Setup") {
    vkCmdPipelineBarrier(cmd, EVERY_STAGE, EVERY_STAGE, 0, 0, NULL, 0, NULL, 1, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
        NULL, 0, EVERY_ACCESS, LAYOUT(UNDEFINED), LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL), .image = depth, both));
    for (int i = 0; i < 2; i++) {
      VkImage colour = i ? samples : resolved;
      transition(colour, LAYOUT(UNDEFINED), LAYOUT(TRANSFER_DST_OPTIMAL));
      clear_mip(colour, 0, BLUE);
      transition(colour, LAYOUT(TRANSFER_DST_OPTIMAL), LAYOUT(COLOR_ATTACHMENT_OPTIMAL));
    }
  }
  submit_setup();
}

static void setup(void) {
  const VkDescriptorType types[] = {BINDINGS[UNIFORMS], BINDINGS[UNIFORMS], BINDINGS[STORAGE]};
  VkDescriptorSetLayout pushed = set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, COUNT(types), types);
  replace_layout(1, &pushed);
  CHECK(vkCreateDescriptorUpdateTemplate(device, INFO(DescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = 1, &(VkDescriptorUpdateTemplateEntry){BIAS, 0, 1, types[BIAS], 0, sizeof(VkDescriptorBufferInfo)},
      VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, pushed, VK_PIPELINE_BIND_POINT_GRAPHICS, layout), NULL, &bias_template));
  create_pipelines();
  create_targets();
  white = tint_buffer(WHITE_TINT);
  for (int i = 0; i < COUNT(FORMATS); i++) tints[i] = tint_buffer(FORMATS[i]);
  changing = tint_buffer((Tint){"Changing", .size = 4, {255}});
  written = buffer("Written", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 4, &(uint32_t){0});
  zero = block("Zero", (Colour){0});
  one = block("One", WHITE);
  red = block("Red", RED);
  green = block("Green", GREEN);
  part = block("Part", (Colour){0.4, 0.4, 0.4});
}

static void push(uint32_t binding, Buffer value) {
  bool is_compute = binding == WRITTEN;
  EXTENSION(vkCmdPushDescriptorSetKHR)(cmd, is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1,
      INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstBinding = binding, .descriptorCount = 1,
           BINDINGS[is_compute ? STORAGE : UNIFORMS], .pBufferInfo = &(VkDescriptorBufferInfo){value.handle, 0, VK_WHOLE_SIZE}));
}

static void use_tint(Tint tint, Buffer values) {
  const VkStructureType binding = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT;
  const VkStructureType attribute = VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT;
  SET(VertexInput,
      2, (VkVertexInputBindingDescription2EXT[]){{binding, NULL, 0, sizeof *CORNERS, .divisor = 1}, {binding, NULL, 1, tint.size, .divisor = 1}},
      2, (VkVertexInputAttributeDescription2EXT[]){{attribute, NULL, 0, 0, VK_FORMAT_R32G32_SFLOAT}, {attribute, NULL, 1, 1, tint.format}});
  vkCmdBindVertexBuffers(cmd, 0, 2, (VkBuffer[]){corners.handle, values.handle}, (VkDeviceSize[]){0, tint.size});
}

static void draw_cells(const char *name, int column, int row, int cells, uint32_t vertices) {
  vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof(Quad), &(Quad){{8 * column, 8 * row, 8 * cells, 8}});
  REGION(name) vkCmdDraw(cmd, vertices, 1, 0, 0);
}

static void set_stencil(VkStencilOp passed, VkCompareOp function) {
  SET(StencilOp, VK_STENCIL_FACE_FRONT_AND_BACK, VK_STENCIL_OP_KEEP, passed, VK_STENCIL_OP_KEEP, function);
}

static void draw_states(void) {
  SET(CullMode, VK_CULL_MODE_NONE);
  SET(PrimitiveTopology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
  SET(DepthTestEnable, false);
  SET(DepthCompareOp, VK_COMPARE_OP_GREATER);
  SET(StencilTestEnable, true);
  set_stencil(VK_STENCIL_OP_KEEP, VK_COMPARE_OP_ALWAYS);
  SET(RasterizerDiscardEnable, false);
  SET(ColorWriteEnable, 1, &(VkBool32){true});
  use_tint(WHITE_TINT, white);
  push(SCALE, red);
  push(BIAS, zero);
  draw_cells("Pushed", 0, 0, 1, 6);
  EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR)(cmd, bias_template, layout, 0, &(VkDescriptorBufferInfo){green.handle, 0, VK_WHOLE_SIZE});
  draw_cells("Added", 1, 0, 1, 6);

  SET(ColorWriteEnable, 1, &(VkBool32){false});
  set_stencil(VK_STENCIL_OP_REPLACE, VK_COMPARE_OP_ALWAYS);
  draw_cells("Masked", 2, 0, 1, 6);
  SET(ColorWriteEnable, 1, &(VkBool32){true});
  set_stencil(VK_STENCIL_OP_KEEP, VK_COMPARE_OP_EQUAL);
  draw_cells("Stencilled", 2, 0, 2, 6);
  SET(StencilTestEnable, false);

  SET(CullMode, VK_CULL_MODE_FRONT_AND_BACK);
  draw_cells("Culled", 4, 0, 1, 6);
  SET(CullMode, VK_CULL_MODE_NONE);
  SET(PrimitiveTopology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
  draw_cells("Strip", 5, 0, 1, 4);
  SET(PrimitiveTopology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
  SET(DepthTestEnable, true);
  draw_cells("Behind", 6, 0, 1, 6);
  SET(DepthCompareOp, VK_COMPARE_OP_LESS);
  draw_cells("Before", 7, 0, 1, 6);
}

static void begin(VkRenderingFlags flags, const VkRenderingAttachmentInfo *colour, const VkRenderingAttachmentInfo *depth) {
  EXTENSION(vkCmdBeginRenderingKHR)(cmd,
      INFO(RenderingInfo, RENDERING_INFO, NULL, flags, {.extent = {WIDTH, HEIGHT}}, 1, 0, 1, colour, depth, depth));
}

static void end(void) { EXTENSION(vkCmdEndRenderingKHR)(cmd); }

static void first_pass(void) {
  begin(0, INFO(RenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL, view(window_image, WINDOW_FORMAT, 0), LAYOUT(COLOR_ATTACHMENT_OPTIMAL)),
        INFO(RenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL, depth_view, LAYOUT(DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.depthStencil = {1, 0}));
  vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, dynamic);
  SET(ViewportWithCount, 1, &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1});
  SET(ScissorWithCount, 1, &(VkRect2D){.extent = {WIDTH, HEIGHT}});
  draw_states();
  push(SCALE, part);
  push(BIAS, part);
  for (int i = 0; i < COUNT(FORMATS); i++) {
    use_tint(FORMATS[i], tints[i]);
    draw_cells(FORMATS[i].name, i, 1, 1, 6);
  }
  end();
}

static void second_pass(void) {
  const VkRenderingAttachmentInfo *colour = INFO(RenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL,
      samples_view, LAYOUT(COLOR_ATTACHMENT_OPTIMAL), VK_RESOLVE_MODE_AVERAGE_BIT, resolved_view, LAYOUT(COLOR_ATTACHMENT_OPTIMAL),
      VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.color = {{0, 0, 0, 1}});
  vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, fixed);
  EXTENSION(vkCmdBindVertexBuffers2EXT)(cmd, 0, 2, (VkBuffer[]){corners.handle, changing.handle}, (VkDeviceSize[]){0, 4}, NULL,
                                        (VkDeviceSize[]){sizeof *CORNERS, 4});
  push(SCALE, one);
  push(BIAS, zero);
  begin(VK_RENDERING_SUSPENDING_BIT, colour, NULL);
  draw_cells("Suspended", 0, 0, 1, 6);
  end();
  begin(VK_RENDERING_RESUMING_BIT, colour, NULL);
  draw_cells("Resumed", 1, 1, 1, 6);
  end();
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    first_pass();
    vkCmdUpdateBuffer(cmd, changing.handle, 4, 24, (uint32_t[]){0xff00, 0xff00, 0xff00, 0xff00, 0xff00, 0xff00});
    full_barrier();
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, writing);
    push(WRITTEN, written);
    second_pass();
    REGION("Write") vkCmdDispatch(cmd, 1, 1, 1);
    finish_window();
  }
  submit_frame();
}
