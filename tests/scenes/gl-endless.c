// "Endless" draws into the texture `Spoilt` with a loop that never ends (llvmpipe stops it). "Sound" draws 8, 8, 16 × 16
// in red into the texture `Sound`. "Show" then draws `Spoilt` into the window.
#include "harness/gl.h"

static const char ENDLESS_FRAGMENT[] = R"(
uniform vec4 colour;
out vec4 result;

void main() {
  float sum = gl_FragCoord.x;
  while (sum > colour.b) sum += colour.r;
  result = vec4(sum);
}
)";

static GLuint flat, endless, picture, spoilt, spoilt_target, sound_target;

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  endless = program("Endless", (Stages){QUAD_VERTEX, .fragment = ENDLESS_FRAGMENT});
  picture = program("Picture", (Stages){QUAD_VERTEX, .fragment = PICTURE_FRAGMENT});
  quad_vertex_array();
  sound_target = framebuffer("Sound target", texture("Sound", GL_RGBA8, WIDTH, HEIGHT, 1), 0, 0);
  spoilt = texture("Spoilt", GL_RGBA8, WIDTH, HEIGHT, 1);
  spoilt_target = framebuffer("Spoilt target", spoilt, 0, 0);
}

static void frame(void) {
  clear_window();
  glBindFramebuffer(GL_FRAMEBUFFER, spoilt_target);
  REGION("Endless") draw_quad(endless, (Quad){{0, 0, 8, 8}, RED});
  glBindFramebuffer(GL_FRAMEBUFFER, sound_target);
  REGION("Sound") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED});
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glBindTexture(GL_TEXTURE_2D, spoilt);
  REGION("Show") draw_quad(picture, (Quad){{0, 0, 64, 64}, RED});
}
