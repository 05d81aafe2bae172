// Every way in which GL writes a texture or a buffer without drawing. Each region changes `Canvas`, `Gamma`, `Depth`,
// `Layers` or `Words` in a way that no later one hides. "Show" blits `Canvas` to the window.
#include "harness/gl.h"

static GLuint flat, canvas, gamma_texture, depth, layers, words, pixels, target, gamma_target, passed, failed;

static void setup(void) {
  static GLubyte bytes[4096];
  for (int at = 0; at < sizeof bytes; at++) bytes[at] = at * 7 + at / 64;
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  quad_vertex_array();
  words = buffer("Words", GL_COPY_WRITE_BUFFER, 64, bytes);
  pixels = buffer("Pixels", GL_COPY_READ_BUFFER, sizeof bytes, bytes);
  gamma_texture = texture("Gamma", GL_SRGB8_ALPHA8, WIDTH, HEIGHT, 1);
  gamma_target = framebuffer("Gamma target", gamma_texture, 0, 0);
  canvas = texture("Canvas", GL_RGBA8, WIDTH, HEIGHT, 1);
  depth = texture("Depth", GL_DEPTH_COMPONENT32F, WIDTH, HEIGHT, 1);
  target = framebuffer("Target", canvas, 0, depth);
  glCreateTextures(GL_TEXTURE_1D_ARRAY, 1, &layers);
  glTextureStorage2D(layers, 1, GL_RGBA8, 8, 4);
  glObjectLabel(GL_TEXTURE, layers, -1, "Layers");
  glGenQueries(1, &passed);
  glGenQueries(1, &failed);
}

static void clear_box(int x, int y, int side, float red, float green, float blue) {
  glScissor(x, y, side, side);
  glClearColor(red, green, blue, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

static void clears(void) {
  glBindFramebuffer(GL_FRAMEBUFFER, gamma_target);
  glEnable(GL_SCISSOR_TEST);
  clear_box(0, 0, 64, 0.2, 0.4, 0.6);
  // llvmpipe 22.3 heeds the switch only when a framebuffer is bound.
  glBindFramebuffer(GL_FRAMEBUFFER, target);
  glEnable(GL_FRAMEBUFFER_SRGB);
  glBindFramebuffer(GL_FRAMEBUFFER, gamma_target);
  clear_box(0, 0, 8, 0.2, 0.4, 0.6);
  glDisable(GL_FRAMEBUFFER_SRGB);

  glBindFramebuffer(GL_FRAMEBUFFER, target);
  clear_box(0, 0, 64, 0.2, 0.2, 0.2);
  glClearBufferfv(GL_DEPTH, 0, &(float){0.75});
  glColorMask(1, 0, 1, 1);
  clear_box(-4, -4, 12, 1, 1, 0);
  glColorMask(1, 1, 1, 1);
  glClearBufferfv(GL_DEPTH, 0, &(float){0.25});
  glEnable(GL_RASTERIZER_DISCARD);
  clear_box(8, 0, 8, 0, 1, 0);
  glDisable(GL_RASTERIZER_DISCARD);
  glDisable(GL_SCISSOR_TEST);

  glClearTexSubImage(canvas, 0, 16, 0, 0, 8, 4, 1, GL_BGR, GL_FLOAT, (float[]){1, 0.4, 0});
  glClearTexSubImage(depth, 0, 16, 0, 0, 8, 4, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &(float){0.5});
  glClearTexImage(layers, 0, GL_RGBA, GL_UNSIGNED_BYTE, (GLubyte[]){1, 2, 3, 4});
}

static void uploads(void) {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 11);
  glPixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
  glPixelStorei(GL_UNPACK_SKIP_ROWS, 3);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
  glTextureSubImage2D(canvas, 0, 0, 16, 7, 9, GL_RGB, GL_UNSIGNED_BYTE, (void *)16);
  glTextureSubImage2D(layers, 0, 1, 0, 3, 2, GL_BGRA, GL_UNSIGNED_BYTE, (void *)4);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0);
  glPixelStorei(GL_UNPACK_SKIP_ROWS, 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  glTextureSubImage2D(canvas, 0, 8, 16, 2, 1, GL_RG, GL_UNSIGNED_SHORT, (GLushort[]){0x3333, 0xFFFF, 0x9999, 0});
}

static void copies(void) {
  glCopyImageSubData(canvas, GL_TEXTURE_2D, 0, 0, 16, 0, gamma_texture, GL_TEXTURE_2D, 0, 8, 0, 0, 7, 9, 1);
  glCopyTextureSubImage2D(gamma_texture, 0, 16, 0, 1, 17, 5, 6);
  glCopyTextureSubImage2D(layers, 0, 4, 1, 2, 18, 4, 3);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 32, 40, 14);
  glBlitNamedFramebuffer(gamma_target, target, 0, 0, 24, 8, 48, 48, 0, 32, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glDisable(GL_SCISSOR_TEST);
  glEnable(GL_FRAMEBUFFER_SRGB);
  glBlitNamedFramebuffer(gamma_target, target, 0, 4, 4, 12, 56, 32, 60, 40, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glDisable(GL_FRAMEBUFFER_SRGB);
}

static void queries(void) {
  glBeginQuery(GL_SAMPLES_PASSED, passed);
  draw_quad(flat, (Quad){{56, 0, 5, 3}, RED});
  glEndQuery(GL_SAMPLES_PASSED);
  glBeginQuery(GL_ANY_SAMPLES_PASSED, failed);
  draw_quad(flat, (Quad){{80, 0, 5, 3}, RED});
  glEndQuery(GL_ANY_SAMPLES_PASSED);
  glGetQueryBufferObjectui64v(passed, words, GL_QUERY_RESULT, 0);
  glGetQueryBufferObjectuiv(failed, words, GL_QUERY_RESULT, 8);
  glGetQueryBufferObjectuiv(failed, words, GL_QUERY_RESULT_AVAILABLE, 12);

  glBeginConditionalRender(failed, GL_QUERY_WAIT);
  clear_box(0, 0, 64, 1, 0, 1);
  glEndConditionalRender();
  glEnable(GL_SCISSOR_TEST);
  glBeginConditionalRender(passed, GL_QUERY_WAIT);
  clear_box(32, 0, 8, 0, 1, 1);
  glEndConditionalRender();
  glDisable(GL_SCISSOR_TEST);
}

static void frame(void) {
  clear_window();
  REGION("Clears") clears();
  REGION("Uploads") uploads();
  REGION("Copies") copies();
  REGION("Queries") queries();
  REGION("Buffers") {
    glClearNamedBufferSubData(words, GL_RG16, 16, 12, GL_RG, GL_UNSIGNED_BYTE, (GLubyte[]){0x12, 0xFF});
    glCopyNamedBufferSubData(pixels, words, 100, 32, 9);
    glNamedBufferSubData(words, 48, 4, "text");
  }
  REGION("Show") glBlitNamedFramebuffer(target, 0, 0, 0, 64, 64, 0, 0, 64, 64, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}
