// Every kind of buffer descriptor, at multiples of 16 bytes in the one buffer `Colours`. Most GPUs need coarser offsets.
//
// A dispatch adds a uniform, a pushed uniform and a texel, and stores the sum, cyan, in colour SUM. Four quads of
// 16 x 16 along the top then take their colours through a dynamic offset: white, cyan, red, and, from the same binding
// after an update of the buffer, yellow.
#include "harness/vk-device-request.h"

enum { ALIGNED, UPDATED, UNIFORM, PUSHED = 5, TEXEL, SUM, COLOURS };
#define OFFSET(colour) ((colour) * sizeof(Colour))

static const char ADD_COMPUTE[] = R"(
layout(binding = 1) uniform Uniform { vec4 blue; };
layout(binding = 2) buffer Storage { vec4 sum; };
layout(binding = 3) uniform samplerBuffer green;
layout(set = 1, binding = 0) uniform Pushed { vec4 alpha; };

void main() {
  sum += blue + alpha + texelFetch(green, 0);
}
)";

static const char DYNAMIC_FRAGMENT[] = R"(
layout(binding = 0) uniform Dynamic { vec4 colour; };
layout(location = 0) out vec4 result;

void main() {
  result = colour;
}
)";

static const VkDescriptorType TYPES[] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER};

static VkPipeline add, dynamic;
static Buffer colours;

static void extend_device(DeviceRequest *request) { add_extension(request, "VK_KHR_push_descriptor", NULL); }

static void create_set(void) {
  VkDescriptorSetLayout layouts[] = {set_layout(0, COUNT(TYPES), TYPES),
                                     set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &TYPES[1])};
  replace_layout(COUNT(layouts), layouts);
  VkDescriptorPoolSize sizes[COUNT(TYPES)];
  for (uint32_t i = 0; i < COUNT(TYPES); i++) sizes[i] = (VkDescriptorPoolSize){TYPES[i], 1};
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1, COUNT(sizes), sizes), NULL, &pool));
  CHECK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, layouts), &set));

  VkBufferView texel;
  CHECK(vkCreateBufferView(device, INFO(BufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = colours.handle,
      VK_FORMAT_R32G32B32A32_SFLOAT, OFFSET(TEXEL), sizeof(Colour)), NULL, &texel));
  const uint32_t described[] = {ALIGNED, UNIFORM, SUM, TEXEL};
  for (uint32_t i = 0; i < COUNT(TYPES); i++)
    vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, NULL, set, i, .descriptorCount = 1, TYPES[i],
        NULL, &(VkDescriptorBufferInfo){colours.handle, OFFSET(described[i]), sizeof(Colour)}, &texel), 0, NULL);
}

static void setup(void) {
  const Colour start[COLOURS] = {[ALIGNED] = WHITE, [UPDATED] = RED, [UNIFORM].b = 1, [PUSHED].a = 1, [TEXEL].g = 1};
  colours = buffer("Colours", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, sizeof start, start);
  create_set();
  add = compute_pipeline("Add", ADD_COMPUTE);
  dynamic = graphics_pipeline("Dynamic", (Graphics){window_pass, QUAD_VERTEX, DYNAMIC_FRAGMENT});
}

static void bind_colour(VkPipelineBindPoint point, uint32_t colour) {
  vkCmdBindDescriptorSets(cmd, point, layout, 0, 1, &set, 1, &(uint32_t){OFFSET(colour)});
}

static void draw_at(float x) {
  vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_ALL, 0, sizeof(Quad), &(Quad){{x, 0, 16, 16}});
  vkCmdDraw(cmd, 6, 1, 0, 0);
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, add);
    bind_colour(VK_PIPELINE_BIND_POINT_COMPUTE, ALIGNED);
    EXTENSION(vkCmdPushDescriptorSetKHR)(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 1, 1,
        INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 1, TYPES[1], NULL,
             &(VkDescriptorBufferInfo){colours.handle, OFFSET(PUSHED), sizeof(Colour)}));
    vkCmdDispatch(cmd, 1, 1, 1);
    full_barrier();

    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, dynamic);
    vkCmdBindVertexBuffers(cmd, 0, 1, &corners.handle, &(VkDeviceSize){0});
    WINDOW_PASS(INLINE) {
      const uint32_t drawn[] = {ALIGNED, SUM, UPDATED};
      for (uint32_t i = 0; i < COUNT(drawn); i++) {
        bind_colour(VK_PIPELINE_BIND_POINT_GRAPHICS, drawn[i]);
        draw_at(16 * i);
      }
    }
    full_barrier();
    vkCmdUpdateBuffer(cmd, colours.handle, OFFSET(UPDATED), sizeof(Colour), &YELLOW);
    full_barrier();
    WINDOW_PASS(INLINE) draw_at(48);
    finish_window();
  }
  submit_frame();
}
