// One dispatch, whose shader declares each binding several times. Word i of "Counting" is the float i.
//
// Of the storage buffers, `declared` is readonly, `members` has only readonly members, and `unwritten` is only read.
// `stored` and `counted` are written, the second by an atomic. Of the images, `loaded` is only read, and `painted` is written
// in a function. `idle` is not used.
// `Scalars` and `Vectors` are the same uniform buffer: one = 1, and pairs[1] = 4, 5. That array has two elements, and the
// group is 4 x 2 x 1, both by specialisation constants.
#include "harness/vk.h"
#include "harness/blocks.h"

static const char COMPUTE[] = R"(
layout(local_size_x = 4, local_size_y = 2, local_size_x_id = 0) in;
layout(constant_id = 1) const int MODE = 3;
layout(binding = 0) uniform usamplerCube idle;
layout(binding = 1) uniform Scalars { float zero, one; };
layout(binding = 1) uniform Vectors { vec2 pairs[MODE > 2 ? 2 : 5]; };
layout(binding = 2) readonly buffer Declared { float value; } declared;
layout(binding = 2) buffer Members { readonly float value; readonly float other; } members;
layout(binding = 2) buffer Unwritten { float values[]; } unwritten;
layout(binding = 2) buffer Stored { layout(offset = 16) vec2 values[]; } stored;
layout(binding = 2) buffer Counted { layout(offset = 8) uint count; } counted;
layout(binding = 3, rgba8) uniform image2D loaded;
layout(binding = 3, rgba8) uniform image2D painted;

void paint(vec4 colour) { imageStore(painted, ivec2(1), colour); }

void main() {
  float sum = one + pairs[1].y + declared.value + members.other + unwritten.values[unwritten.values.length() - 1];
  stored.values[gl_LocalInvocationIndex].y = sum;
  atomicAdd(counted.count, 1);
  paint(imageLoad(loaded, imageSize(loaded) - 1));
}
)";

static VkPipeline declarations;
static VkImage canvas;

static void setup(void) {
  declarations = compute_pipeline("Declarations", COMPUTE);
  describe_buffer(UNIFORMS, buffer("Counting", VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, sizeof(Counting), count_up().words));
  describe_buffer(STORAGE, buffer("Storage", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizeof(Counting), count_up().words));
  canvas = image("Canvas", VK_FORMAT_R8G8B8A8_UNORM, 4, 1, VK_IMAGE_USAGE_STORAGE_BIT);
  describe(STORAGE_IMAGE, &(VkDescriptorImageInfo){NULL, view(canvas, VK_FORMAT_R8G8B8A8_UNORM, 0), LAYOUT(GENERAL)}, NULL);
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    transition(canvas, LAYOUT(UNDEFINED), LAYOUT(GENERAL));
    bind(VK_PIPELINE_BIND_POINT_COMPUTE, declarations);
    REGION("declarations") vkCmdDispatch(cmd, 1, 1, 1);
    finish_window();
  }
  submit_frame();
}
