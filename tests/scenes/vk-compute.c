// A direct and an indirect dispatch that square a buffer in place, and one that writes an image, which is then drawn.
#include "harness/compute.h"
#include "harness/vk.h"

static VkPipeline square, paint, picture;
static Buffer groups;
static VkImage gradient;

static void setup(void) {
  square = compute_pipeline("Square", SQUARE_COMPUTE);
  paint = compute_pipeline("Paint", GRADIENT_COMPUTE);
  picture = graphics_pipeline("Picture", (Graphics){window_pass, QUAD_VERTEX, PICTURE_FRAGMENT});
  describe_buffer(STORAGE, buffer("Values", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizeof VALUES, VALUES));
  groups = buffer("Groups", VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, sizeof TWO_GROUPS, TWO_GROUPS);
  gradient = image("Gradient", VK_FORMAT_R8G8B8A8_UNORM, WIDTH, 1, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
  VkImageView whole = view(gradient, VK_FORMAT_R8G8B8A8_UNORM, 0);
  describe(STORAGE_IMAGE, &(VkDescriptorImageInfo){NULL, whole, LAYOUT(GENERAL)}, NULL);
  describe_texture(whole);
}

static void frame(void) {
  RECORD("Frame commands") {
    clear_window();
    bind(VK_PIPELINE_BIND_POINT_COMPUTE, square);
    REGION("Square all") vkCmdDispatch(cmd, 4, 1, 1);
    full_barrier();
    REGION("Square half") vkCmdDispatchIndirect(cmd, groups.handle, 0);
    REGION("Paint") {
      transition(gradient, LAYOUT(UNDEFINED), LAYOUT(GENERAL));
      bind(VK_PIPELINE_BIND_POINT_COMPUTE, paint);
      vkCmdDispatch(cmd, 8, 8, 1);
      transition(gradient, LAYOUT(GENERAL), LAYOUT(SHADER_READ_ONLY_OPTIMAL));
    }
    REGION("Show") WINDOW_PASS(INLINE) draw_quad(picture, (Quad){{0, 0, 64, 64}});
    finish_window();
  }
  submit_frame();
}
