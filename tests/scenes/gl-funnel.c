// A draw for each way of drawing nothing, into `Scene`, which is then shown in the window.
#include "harness/gl.h"

static const char BEHIND_VERTEX[] = R"(
layout(location = 0) in vec2 corner;

void main() {
  gl_Position = vec4(corner, -3, -2);
}
)";

static const char DISCARDING_FRAGMENT[] = R"(
uniform vec4 colour;
in vec2 uv;
out vec4 result;

void main() {
  if (uv.x > colour.a) discard;
  result = colour;
}
)";

static const char DIVIDING_FRAGMENT[] = R"(
uniform vec4 colour;
out vec4 result;

void main() {
  result = vec4(colour.r, colour.g / colour.b, 0, 1);
}
)";

static GLuint flat, behind, discarding, dividing, picture;
static GLuint scene, scene_target, mirror_target, bricks, mipped_bricks, query;

static GLuint brick_texture(const char *name, int mips) {
  static uint8_t texels[128 * 128];
  memset(texels, 200, sizeof texels);
  GLuint id = texture(name, GL_R8, 128, 128, mips);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 128, 128, GL_RED, GL_UNSIGNED_BYTE, texels);
  if (mips > 1) glGenerateMipmap(GL_TEXTURE_2D);
  return id;
}

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  behind = program("Behind", (Stages){BEHIND_VERTEX, .fragment = FLAT_FRAGMENT});
  discarding = program("Discarding", (Stages){QUAD_VERTEX, .fragment = DISCARDING_FRAGMENT});
  dividing = program("Dividing", (Stages){QUAD_VERTEX, .fragment = DIVIDING_FRAGMENT});
  picture = program("Picture", (Stages){QUAD_VERTEX, .fragment = PICTURE_FRAGMENT});
  quad_vertex_array();
  bricks = brick_texture("Bricks", 1);
  mipped_bricks = brick_texture("Mipped bricks", 8);
  mirror_target = framebuffer("Mirror target", texture("Mirror", GL_RGBA8, WIDTH, HEIGHT, 1), 0, 0);
  scene = texture("Scene", GL_RGBA16F, WIDTH, HEIGHT, 1);
  scene_target = framebuffer("Scene target", scene, 0, 0);
  GLuint depth = texture("Depth", GL_DEPTH32F_STENCIL8, WIDTH, HEIGHT, 1);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  glGenQueries(1, &query);
}

#define WITH(capability) AROUND(glEnable(capability), glDisable(capability))

// Where nothing else is drawn.
static const Quad FREE = {{48, 8, 8, 8}, YELLOW, 0.5};

static void lose_primitives(void) {
  REGION("No vertices") glDrawArrays(GL_TRIANGLES, 0, 0);
  REGION("Two vertices") glDrawArrays(GL_TRIANGLES, 0, 2);
  REGION("Not rasterised") WITH(GL_RASTERIZER_DISCARD) draw_quad(flat, FREE);
  REGION("Left") draw_quad(flat, (Quad){{-32, 8, 8, 8}, YELLOW, 0.5});
  REGION("Above") draw_quad(flat, (Quad){{8, -32, 8, 8}, YELLOW, 0.5});
  REGION("Far") draw_quad(flat, (Quad){FREE.rect, YELLOW, 1.5});
  REGION("Behind") draw_quad(behind, FREE);
  REGION("Nowhere") draw_quad(flat, (Quad){{0.0 / 0.0, 8, 8, 8}, YELLOW, 0.5});
  REGION("Shrunk") draw_quad(flat, (Quad){{48, 8, 0, 0}, YELLOW, 0.5});
  REGION("Flat") draw_quad(flat, (Quad){{48, 8, 8, 0}, YELLOW, 0.5});
  REGION("Back") WITH(GL_CULL_FACE) draw_quad(flat, FREE);
  REGION("Tiny") draw_quad(flat, (Quad){{48, 8, 0.25, 0.25}, YELLOW, 0.5});
  REGION("Scissored") WITH(GL_SCISSOR_TEST) {
    glScissor(0, 0, 8, 8);
    draw_quad(flat, FREE);
  }
  REGION("Empty scissor") WITH(GL_SCISSOR_TEST) {
    glScissor(4, 4, 0, 8);
    draw_quad(flat, FREE);
  }
  REGION("Empty viewport") AROUND(glViewport(0, 0, 64, 0), glViewport(0, 0, WIDTH, HEIGHT)) draw_quad(flat, FREE);
}

static void lose_fragments(void) {
  REGION("Discarded") draw_quad(discarding, (Quad){FREE.rect, {1, 1, 0, 0}, 0.5});
  REGION("Stencilled") WITH(GL_STENCIL_TEST) {
    glStencilFunc(GL_EQUAL, 3, 0xFF);
    draw_quad(flat, FREE);
  }
  REGION("Hidden") draw_quad(flat, (Quad){{8, 8, 8, 8}, YELLOW, 0.75});
  REGION("Greater") AROUND(glDepthFunc(GL_GREATER), glDepthFunc(GL_LESS)) draw_quad(flat, FREE);
  REGION("Queried") AROUND(glBeginQuery(GL_SAMPLES_PASSED, query), glEndQuery(GL_SAMPLES_PASSED)) {
    draw_quad(flat, (Quad){{8, 8, 8, 8}, YELLOW, 0.75});
  }
  REGION("Conditional") AROUND(glBeginConditionalRender(query, GL_QUERY_WAIT), glEndConditionalRender()) draw_quad(flat, FREE);
  AROUND(glColorMask(0, 0, 0, 0), glColorMask(1, 1, 1, 1)) {
    REGION("Depth alone") draw_quad(flat, (Quad){{48, 24, 8, 8}, YELLOW, 0.5});
    glDepthMask(GL_FALSE);
    REGION("Masked") draw_quad(flat, FREE);
  }
  WITH(GL_BLEND) {
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    REGION("Transparent") draw_quad(flat, (Quad){FREE.rect, {1, 1, 0, 0}, 0.5});
    glBlendFunc(GL_ZERO, GL_ONE);
    REGION("Kept") draw_quad(flat, FREE);
  }
  REGION("Twice") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED, 0.25});
  glDepthMask(GL_TRUE);
}

static void frame(void) {
  glClearColor(BACKGROUND.r, BACKGROUND.g, BACKGROUND.b, BACKGROUND.a);
  glBindFramebuffer(GL_FRAMEBUFFER, mirror_target);
  glClear(GL_COLOR_BUFFER_BIT);
  REGION("Mirror") draw_quad(flat, (Quad){{96, 8, 8, 8}, YELLOW, 0.5});
  glBindFramebuffer(GL_FRAMEBUFFER, scene_target);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  WITH(GL_DEPTH_TEST) {
    REGION("Whole") draw_quad(flat, (Quad){{8, 8, 16, 16}, RED, 0.5});
    REGION("Partly") draw_quad(discarding, (Quad){{16, 8, 32, 16}, {0, 1, 0, 0.75}, 0.75});
    REGION("Primitives") lose_primitives();
    REGION("Fragments") lose_fragments();
  }
  REGION("Finite") draw_quad(dividing, (Quad){{8, 32, 8, 8}, {0, 1, 2, 1}});
  REGION("Infinite") draw_quad(dividing, (Quad){{24, 32, 4, 2}, {0, 1, 0, 1}});
  glBindTexture(GL_TEXTURE_2D, bricks);
  REGION("Magnified") draw_quad(picture, (Quad){{56, 56, 256, 256}});
  REGION("Minified") draw_quad(picture, (Quad){{8, 44, 16, 16}});
  glBindTexture(GL_TEXTURE_2D, mipped_bricks);
  REGION("Mipped") draw_quad(picture, (Quad){{32, 44, 16, 16}});
  clear_window();
  glBindTexture(GL_TEXTURE_2D, scene);
  REGION("Shown") draw_quad(picture, (Quad){{0, 0, 64, 64}});
}
