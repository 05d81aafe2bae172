// Runs a scene in a window, on GL core 4.5 (or GL_VERSION_WANTED), or with -DGLES on GLES 3.2.
#pragma once
#include "common.h"
#include <EGL/egl.h>

#ifdef GLES
#include <GLES3/gl32.h>
#define GL_VERSION_WANTED 32
#else
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#endif
#ifndef GL_VERSION_WANTED
#define GL_VERSION_WANTED 45
#endif

#ifndef WINDOW_DEPTH_BITS
#define WINDOW_DEPTH_BITS 0
#endif

// Runs the block that follows inside a marker region.
#define REGION(name) AROUND(glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name), glPopDebugGroup())

static void marker(const char *text) {
  glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0, GL_DEBUG_SEVERITY_NOTIFICATION, -1, text);
}

// ---- Objects. Each is named, and left bound. ----

static GLuint buffer(const char *name, GLenum target, size_t size, const void *data) {
  GLuint id;
  glGenBuffers(1, &id);
  glBindBuffer(target, id);
  glBufferData(target, size, data, GL_STATIC_DRAW);
  glObjectLabel(GL_BUFFER, id, -1, name);
  return id;
}

static GLuint vertex_array(const char *name) {
  GLuint id;
  glGenVertexArrays(1, &id);
  glBindVertexArray(id);
  glObjectLabel(GL_VERTEX_ARRAY, id, -1, name);
  return id;
}

static GLuint texture(const char *name, GLenum format, int width, int height, int mips) {
  GLuint id;
  glGenTextures(1, &id);
  glBindTexture(GL_TEXTURE_2D, id);
  glTexStorage2D(GL_TEXTURE_2D, mips, format, width, height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glObjectLabel(GL_TEXTURE, id, -1, name);
  return id;
}

// Either texture may be 0.
static GLuint framebuffer(const char *name, GLuint colour, int mip, GLuint depth) {
  GLuint id;
  glGenFramebuffers(1, &id);
  glBindFramebuffer(GL_FRAMEBUFFER, id);
  if (colour) glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, colour, mip);
  if (depth) glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  REQUIRE(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE);
  glObjectLabel(GL_FRAMEBUFFER, id, -1, name);
  return id;
}

// Shader sources leave out the #version line.
typedef struct { const char *vertex, *control, *evaluation, *geometry, *fragment, *compute, *feedback_varying; } Stages;

static void attach(GLuint program, GLenum stage, const char *body) {
  if (!body) return;
  char source[65536], log[4096] = "";
#ifdef GLES
  snprintf(source, sizeof source, "#version %d0 es\nprecision highp float;%s", GL_VERSION_WANTED, body);
#else
  snprintf(source, sizeof source, "#version %d0 core%s", GL_VERSION_WANTED, body);
#endif
  GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &(const char *){source}, NULL);
  glCompileShader(shader);
  glGetShaderInfoLog(shader, sizeof log, NULL, log);
  fputs(log, stderr);
  glAttachShader(program, shader);
}

static GLuint program(const char *name, Stages stages) {
  GLuint id = glCreateProgram();
  attach(id, GL_VERTEX_SHADER, stages.vertex);
  attach(id, GL_TESS_CONTROL_SHADER, stages.control);
  attach(id, GL_TESS_EVALUATION_SHADER, stages.evaluation);
  attach(id, GL_GEOMETRY_SHADER, stages.geometry);
  attach(id, GL_FRAGMENT_SHADER, stages.fragment);
  attach(id, GL_COMPUTE_SHADER, stages.compute);
  if (stages.feedback_varying) glTransformFeedbackVaryings(id, 1, &stages.feedback_varying, GL_INTERLEAVED_ATTRIBS);
  glLinkProgram(id);
  GLint linked;
  glGetProgramiv(id, GL_LINK_STATUS, &linked);
  REQUIRE(linked);
  glObjectLabel(GL_PROGRAM, id, -1, name);
  glUseProgram(id);
  return id;
}

// ---- Quads ----

static const char QUAD_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
uniform vec4 rect;
uniform float depth;
out vec2 uv;

void main() {
  vec2 pixel = rect.xy + corner * rect.zw + vec2(16 * gl_InstanceID, 0);
  uv = vec2(corner.x, 1.0 - corner.y);
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, depth * 2.0 - 1.0, 1.0);
}
)";

static const char FLAT_FRAGMENT[] = R"(
uniform vec4 colour;
out vec4 result;

void main() {
  result = colour;
}
)";

static const char PICTURE_FRAGMENT[] = R"(
uniform sampler2D picture;
in vec2 uv;
out vec4 result;

void main() {
  result = texture(picture, uv);
}
)";

static GLuint quad_vertex_array(void) {
  GLuint id = vertex_array("Quad");
  buffer("Corners", GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
  glEnableVertexAttribArray(0);
  return id;
}

// Binds the program, and sets those of the quad's uniforms that it has.
static void use(GLuint program, Quad quad) {
  GLint location;
  glUseProgram(program);
  if ((location = glGetUniformLocation(program, "rect")) >= 0) glUniform4fv(location, 1, &quad.rect.x);
  if ((location = glGetUniformLocation(program, "colour")) >= 0) glUniform4fv(location, 1, &quad.colour.r);
  if ((location = glGetUniformLocation(program, "depth")) >= 0) glUniform1f(location, quad.depth);
}

static void draw_quad(GLuint program, Quad quad) {
  use(program, quad);
  glDrawArrays(GL_TRIANGLES, 0, 6);
}

static void clear_window(void) {
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glClearColor(BACKGROUND.r, BACKGROUND.g, BACKGROUND.b, BACKGROUND.a);
  glClear(GL_COLOR_BUFFER_BIT);
}

int main(void) {
#ifdef GLES
  const EGLint api = EGL_OPENGL_ES_API, renderable = EGL_OPENGL_ES3_BIT;
#else
  const EGLint api = EGL_OPENGL_API, renderable = EGL_OPENGL_BIT;
#endif
  const EGLint format[] = {EGL_RENDERABLE_TYPE, renderable, EGL_DEPTH_SIZE, WINDOW_DEPTH_BITS, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, GL_VERSION_WANTED / 10,
                            EGL_CONTEXT_MINOR_VERSION, GL_VERSION_WANTED % 10, EGL_NONE};
  connect_to_renderdoc();
  Display *x11 = XOpenDisplay(NULL);
  Window window = open_window(x11);
  EGLDisplay display = eglGetDisplay(x11);
  EGLConfig config;
  EGLint found;
  REQUIRE(eglInitialize(display, NULL, NULL) && eglBindAPI(api));
  REQUIRE(eglChooseConfig(display, format, &config, 1, &found) && found);
  EGLSurface surface = eglCreateWindowSurface(display, config, window, NULL);
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
  REQUIRE(context && eglMakeCurrent(display, surface, surface, context));
  glDisable(GL_DITHER);

  setup();
  capture_next_frame();
  eglSwapBuffers(display, surface);
  frame();
  REQUIRE(glGetError() == GL_NO_ERROR);
  eglSwapBuffers(display, surface);
}
