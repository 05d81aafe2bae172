// All the fixed-function state, with values that differ from each other and from GL's defaults. Each marker holds a draw:
//   "Saved"    has what set_everything() set before the frame.
//   "Fresh"    is in a new context, with GL's defaults but for the viewport and scissor, which are the window's.
//   "Called"   is in that context after set_everything(), so its state is that of "Saved".
//   "Refused"  follows calls that GL refuses, so its state is the same again.
//   "Clamped"  follows values that GL clamps, and a glViewport, which sets every viewport.
#include "harness/gl.h"

static EGLContext first, second;

static void make_current(EGLContext context) {
  EGLSurface surface = eglGetCurrentSurface(EGL_DRAW);
  REQUIRE(eglMakeCurrent(eglGetCurrentDisplay(), surface, surface, context));
}

static void set_everything(void) {
  const GLenum on[] = {GL_CLIP_DISTANCE1, GL_CLIP_DISTANCE4, GL_COLOR_LOGIC_OP, GL_CULL_FACE, GL_DEPTH_CLAMP, GL_DEPTH_TEST,
                       GL_FRAMEBUFFER_SRGB, GL_LINE_SMOOTH, GL_POLYGON_OFFSET_LINE, GL_PROGRAM_POINT_SIZE,
                       GL_PRIMITIVE_RESTART, GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK, GL_SAMPLE_SHADING,
                       GL_STENCIL_TEST};
  for (size_t i = 0; i < COUNT(on); i++) glEnable(on[i]);
  glDisable(GL_DITHER);
  glDisable(GL_MULTISAMPLE);

  glPatchParameteri(GL_PATCH_VERTICES, 5);
  glPatchParameterfv(GL_PATCH_DEFAULT_INNER_LEVEL, (float[]){2, 3});
  glPatchParameterfv(GL_PATCH_DEFAULT_OUTER_LEVEL, (float[]){4, 5, 6, 7});

  glViewport(1, 2, 30, 40);
  glScissor(3, 4, 50, 60);
  glDepthRange(0.25, 0.75);
  glViewportIndexedf(2, 5, 6, 7, 8);
  glDepthRangeIndexed(2, 1, 0.5);
  glEnablei(GL_SCISSOR_TEST, 2);

  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  glCullFace(GL_FRONT);
  glFrontFace(GL_CW);
  glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
  glPolygonOffset(2, 3);
  glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
  glLineWidth(0.5);
  glPointSize(4);
  glPointParameterf(GL_POINT_FADE_THRESHOLD_SIZE, 2);
  glPointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, GL_LOWER_LEFT);

  glSampleMaski(0, 5);
  glSampleCoverage(0.25, GL_TRUE);
  glMinSampleShading(0.5);

  glDepthFunc(GL_GEQUAL);
  glDepthMask(GL_FALSE);
  glStencilFuncSeparate(GL_FRONT, GL_LESS, 1, 0x11);
  glStencilFuncSeparate(GL_BACK, GL_GREATER, 2, 0x22);
  glStencilMask(0x33);
  glStencilMaskSeparate(GL_BACK, 0x44);
  glStencilOp(GL_ZERO, GL_REPLACE, GL_INCR);
  glStencilOpSeparate(GL_BACK, GL_DECR, GL_INVERT, GL_INCR_WRAP);

  glEnablei(GL_BLEND, 1);
  glBlendFunc(GL_ZERO, GL_SRC_ALPHA);
  glBlendFuncSeparatei(1, GL_SRC_COLOR, GL_DST_COLOR, GL_CONSTANT_ALPHA, GL_DST_ALPHA);
  glBlendEquationSeparatei(1, GL_FUNC_SUBTRACT, GL_MAX);
  glColorMaski(0, GL_TRUE, GL_FALSE, GL_TRUE, GL_FALSE);
  glBlendColor(0.125, 0.25, 0.5, 1);
  glLogicOp(GL_XOR);

  glClearColor(1, 0.5, 0.25, 0.125);
  glClearDepth(0.5);
  glClearStencil(9);
}

// RenderDoc asks GL for the stencil reference, which GL clamps to what the bound framebuffer can hold.
static void set_up_context(GLuint flat, GLuint colour, GLuint stencil) {
  glUseProgram(flat);
  quad_vertex_array();
  framebuffer("Target", colour, 0, 0);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, stencil, 0);
  REQUIRE(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE);
}

static void setup(void) {
  EGLDisplay display = eglGetCurrentDisplay();
  EGLint wanted[] = {EGL_CONFIG_ID, 0, EGL_NONE}, found;
  EGLConfig config;
  first = eglGetCurrentContext();
  REQUIRE(eglQueryContext(display, first, EGL_CONFIG_ID, &wanted[1]) && eglChooseConfig(display, wanted, &config, 1, &found));
  second = eglCreateContext(display, config, first, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE});

  GLuint flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  GLuint colour = texture("Colour", GL_RGBA8, 64, 64, 1), stencil = texture("Stencil", GL_DEPTH24_STENCIL8, 64, 64, 1);
  make_current(second);
  set_up_context(flat, colour, stencil);
  make_current(first);
  set_up_context(flat, colour, stencil);
  set_everything();
}

#define DRAW(name) REGION(name) glDrawArrays(GL_TRIANGLES, 0, 6)

static void frame(void) {
  DRAW("Saved");
  make_current(second);
  DRAW("Fresh");
  set_everything();
  DRAW("Called");

  glLineWidth(-1);
  glPointSize(0);
  glViewport(0, 0, -1, 1);
  glPatchParameteri(GL_PATCH_VERTICES, 0);
  glDisablei(GL_DEPTH_TEST, 0);
  while (glGetError() != GL_NO_ERROR) {}
  DRAW("Refused");

  glDepthRange(-1, 2);
  glStencilFunc(GL_EQUAL, 300, 0x1FF);
  glMinSampleShading(2);
  glViewport(0, 0, 16, 16);
  DRAW("Clamped");
  make_current(first);
}
