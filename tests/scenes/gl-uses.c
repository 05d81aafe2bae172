// What reads and writes each resource, and which part of it. The window has 24 bits of depth and 8 of stencil.
//
// Probe   is a cube with two mips. Draws write face +X, then face -Z, and then all faces of mip 1.
// Values  has two halves of 256 bytes. A clear makes every float 8. Read has the first half as a readonly storage block, Write
//         writes the second half, and Write other writes another buffer. Both reads have a half as their uniform block.
// Halves  is cleared from bytes to 16-bit floats: 1, 0, 1, 0 in its second and third texels. The driver confirms it.
// Picture comes from the buffer Unpacked, and is then on a read-only image unit.
#include <EGL/egl.h>

static EGLBoolean choose_with_depth(EGLDisplay display, const EGLint *asked, EGLConfig *config, EGLint room, EGLint *found) {
  const EGLint format[] = {asked[0], asked[1], EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
  return eglChooseConfig(display, format, config, room, found);
}

#define eglChooseConfig choose_with_depth
#include "harness/gl.h"

static const char READ_COMPUTE[] = R"(
layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Scale { float scale; };
layout(std430, binding = 0) readonly buffer Source { float source; };
layout(std430, binding = 1) buffer Sum { float sum; };
layout(rgba8, binding = 0) uniform image2D picture;

void main() {
  sum = scale * source + imageLoad(picture, ivec2(0)).r;
}
)";

static const char WRITE_COMPUTE[] = R"(
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Target { float target; };

void main() {
  target = 3.0;
}
)";

static const Quad SQUARE = {{0, 0, 64, 64}, {1, 0, 0, 1}, 0.5};

static GLuint flat, reader, writer, values, other, halves, unpacked, packed, picture, probe, offscreen;

static void setup(void) {
  static const float zeros[128];
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  reader = program("Reader", (Stages){.compute = READ_COMPUTE});
  writer = program("Writer", (Stages){.compute = WRITE_COMPUTE});
  quad_vertex_array();
  values = buffer("Values", GL_COPY_WRITE_BUFFER, sizeof zeros, zeros);
  other = buffer("Other", GL_COPY_WRITE_BUFFER, 16, zeros);
  halves = buffer("Halves", GL_COPY_WRITE_BUFFER, 32, zeros);
  packed = buffer("Packed", GL_COPY_WRITE_BUFFER, 64, zeros);
  picture = texture("Picture", GL_RGBA8, 4, 4, 3);
  glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &probe);
  glTextureStorage2D(probe, 2, GL_RGBA8, 4, 4);
  glObjectLabel(GL_TEXTURE, probe, -1, "Probe");
  offscreen = framebuffer("Offscreen", picture, 0, 0);
  // It stays bound into the frame.
  unpacked = buffer("Unpacked", GL_PIXEL_UNPACK_BUFFER, 80, zeros);
}

static void draw_faces(void) {
  glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_CUBE_MAP_POSITIVE_X, probe, 0);
  REGION("First face") draw_quad(flat, SQUARE);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_CUBE_MAP_NEGATIVE_Z, probe, 0);
  REGION("Last face") draw_quad(flat, SQUARE);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, probe, 1);
  REGION("Layered") draw_quad(flat, SQUARE);
}

static void draw_window(void) {
  REGION("Colour") clear_window();
  REGION("Depth and stencil") glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_STENCIL_TEST);
  REGION("Stencil kept") draw_quad(flat, SQUARE);
  glDepthMask(GL_FALSE);
  glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
  REGION("Stencil counted") draw_quad(flat, SQUARE);
  glStencilMask(0);
  REGION("All masked") {
    draw_quad(flat, SQUARE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  }
  REGION("Invalidate") glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &(GLenum){GL_DEPTH});
}

static void transfer(void) {
  uint16_t held[16];
  REGION("Fill") {
    glClearNamedBufferData(values, GL_R32F, GL_RED, GL_FLOAT, &(float){8});
    glClearNamedBufferSubData(halves, GL_RGBA16F, 8, 16, GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[]){255, 0, 255, 0});
  }
  glGetNamedBufferSubData(halves, 0, sizeof held, held);
  REQUIRE(!memcmp(held, (uint16_t[16]){[4] = 0x3c00, 0, 0x3c00, 0, 0x3c00, 0, 0x3c00}, sizeof held));
  REGION("Unpack") glTextureSubImage2D(picture, 0, 0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, (void *)16);
  REGION("Mips") glGenerateTextureMipmap(picture);
  REGION("Pack") glBindBuffer(GL_PIXEL_PACK_BUFFER, packed);
  glReadPixels(0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void dispatch(GLuint program, GLuint storage, int offset, int size) {
  glUseProgram(program);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, storage, offset, size);
  glDispatchCompute(1, 1, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

static void frame(void) {
  draw_faces();
  draw_window();
  transfer();
  glBindImageTexture(0, picture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, other);
  glBindBufferRange(GL_UNIFORM_BUFFER, 0, values, 0, 256);
  REGION("Read") dispatch(reader, values, 0, 256);
  REGION("Write") dispatch(writer, values, 256, 256);
  REGION("Write other") dispatch(writer, other, 0, 16);
  REGION("Read unwritten") dispatch(reader, values, 0, 256);
  glBindBufferRange(GL_UNIFORM_BUFFER, 0, values, 256, 256);
  REGION("Read written") dispatch(reader, values, 0, 256);
}
