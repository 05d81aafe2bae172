// A depth target, a mip and a buffer that change at every draw. The mip and the buffer are read before they are
// overwritten, so a replay that does not restore them shows it.
#include "harness/gl.h"
#include "harness/steps.h"

static const char COUNTING_FRAGMENT[] = R"(
layout(early_fragment_tests) in;
layout(std430, binding = 0) buffer Counter {
  uint fragments;
};
uniform vec4 colour;
out vec4 result;

void main() {
  atomicAdd(fragments, 1u);
  result = colour;
}
)";

static GLuint counting, picture, mips, target;

static void setup(void) {
  counting = program("Counting", (Stages){QUAD_VERTEX, .fragment = COUNTING_FRAGMENT});
  picture = program("Picture", (Stages){QUAD_VERTEX, .fragment = PICTURE_FRAGMENT});
  quad_vertex_array();
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer("Counter", GL_SHADER_STORAGE_BUFFER, 8, (uint32_t[]){100, 0}));
  GLuint depth = texture("Depth", GL_DEPTH_COMPONENT32F, WIDTH, HEIGHT, 1);
  mips = texture("Mips", GL_RGBA8, 2 * WIDTH, 2 * HEIGHT, 2);
  glClearTexImage(depth, 0, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
  glClearTexImage(mips, 0, GL_RGBA, GL_FLOAT, &MAGENTA);
  glClearTexImage(mips, 1, GL_RGBA, GL_FLOAT, &GREEN);
  target = framebuffer("Target", mips, 1, depth);
}

static void frame(void) {
  clear_window();
  REGION("Before") {
    glCopyBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER, 0, 4, 4);
    glBindTexture(GL_TEXTURE_2D, mips);
    draw_quad(picture, (Quad){{0, 0, 32, 32}});  // At this size it samples mip 1.
  }
  REGION("Steps") {
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    for (size_t i = 0; i < COUNT(STEPS); i++) REGION(STEPS[i].name) draw_quad(counting, STEPS[i].quad);
    glDisable(GL_DEPTH_TEST);
  }
  REGION("After") {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, 4, &(uint32_t){7});
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    draw_quad(picture, (Quad){{32, 32, 32, 32}});
  }
}
