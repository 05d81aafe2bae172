// Every fate of a fragment at one pixel of the multisampled `Scene`, which is then resolved and post-processed into the window.
#include "harness/gl.h"

static const char DISCARDING_FRAGMENT[] = R"(
uniform vec4 colour;
out vec4 result;

void main() {
  if (colour.g > 0.5) discard;
  result = colour;
}
)";

// The picture moves four pixels to the right, and is halved.
static const char POST_FRAGMENT[] = R"(
uniform sampler2D picture;
in vec2 uv;
out vec4 result;

void main() {
  vec3 scene = texture(picture, uv - vec2(4.0 / 64.0, 0)).rgb;
  result = vec4(scene * 0.5, 1);
}
)";

static GLuint flat, discarding, post, scene_target, resolved, resolved_target;

static GLuint multisampled(const char *name, GLenum format) {
  GLuint id;
  glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &id);
  glTextureStorage2DMultisample(id, 4, format, WIDTH, HEIGHT, GL_TRUE);
  glObjectLabel(GL_TEXTURE, id, -1, name);
  return id;
}

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  discarding = program("Discarding", (Stages){QUAD_VERTEX, .fragment = DISCARDING_FRAGMENT});
  post = program("Post", (Stages){QUAD_VERTEX, .fragment = POST_FRAGMENT});
  quad_vertex_array();
  glCreateFramebuffers(1, &scene_target);
  glNamedFramebufferTexture(scene_target, GL_COLOR_ATTACHMENT0, multisampled("Scene", GL_RGBA16F), 0);
  glNamedFramebufferTexture(scene_target, GL_DEPTH_STENCIL_ATTACHMENT, multisampled("Depth", GL_DEPTH32F_STENCIL8), 0);
  resolved = texture("Resolved", GL_RGBA16F, WIDTH, HEIGHT, 1);
  resolved_target = framebuffer("Resolved target", resolved, 0, 0);
}

#define WITH(capability) AROUND(glEnable(capability), glDisable(capability))

static void draw_scene(void) {
  const Quad near = {{8, 8, 16, 16}, GREEN, 0.25};
  REGION("Base") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED, 0.5});
  REGION("Hidden") draw_quad(flat, (Quad){{8, 8, 32, 16}, GREEN, 0.75});
  REGION("Culled") WITH(GL_CULL_FACE) draw_quad(flat, near);
  glScissor(0, 0, 8, 8);
  REGION("Scissored") WITH(GL_SCISSOR_TEST) draw_quad(flat, near);
  REGION("Clipped") draw_quad(flat, (Quad){near.rect, GREEN, 1.5});
  glStencilFunc(GL_EQUAL, 3, 0xFF);
  REGION("Stencilled") WITH(GL_STENCIL_TEST) draw_quad(flat, near);
  REGION("Discarded") draw_quad(discarding, near);
  glBlendFunc(GL_ONE, GL_ONE);
  REGION("Blended") WITH(GL_BLEND) draw_quad(flat, (Quad){{8, 8, 8, 8}, {0, 0, 0.5, 0}, 0.25});
  REGION("Odd") {
    draw_quad(flat, (Quad){{8, 48, 4, 4}, {2, 0, 0, 1}});
    draw_quad(flat, (Quad){{16, 48, 4, 2}, {0, -1, 0, 1}});
    draw_quad(flat, (Quad){{24, 48, 2, 2}, {0, 0, 0.0 / 0.0, 1}});
  }
}

static void frame(void) {
  clear_window();
  glBindFramebuffer(GL_FRAMEBUFFER, scene_target);
  glClearColor(0, 0, 0.25, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  WITH(GL_DEPTH_TEST) draw_scene();
  REGION("Resolve") glBlitNamedFramebuffer(scene_target, resolved_target, 0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glBindTexture(GL_TEXTURE_2D, resolved);
  REGION("Post") draw_quad(post, (Quad){{0, 0, WIDTH, HEIGHT}});
}
