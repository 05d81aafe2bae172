// What shaders read through texture and image units, and the ways in which a unit gives them nothing.
// Each marker holds one draw, which paints what it read into the next cell of 8 x 8. The comments give that colour.
// The mips of `Saved`, `Edited` and `Layers` are red, green, blue and white.
#include "harness/gl.h"

#define TEXTURE_SRGB_DECODE 0x8A48
#define SKIP_DECODE 0x8A4A
#define TEXTURE_MAX_ANISOTROPY 0x84FE

static const uint32_t MIP_COLOURS[] = {0xFF0000FF, 0xFF00FF00, 0xFFFF0000, 0xFFFFFFFF};

static struct { GLuint flat, outside, smallest, integers, cube, both, block, array, rectangle, texels, image; } read;
static GLuint sampler, saved, edited, integers, stencil, cube, no_mips, generated;
#ifdef GLES
static GLuint luminance_alpha, alpha;
#else
static GLuint layers, inner_view, rectangle, texels, second_buffer;
#endif

static GLuint reader(const char *name, const char *uniforms, const char *colour) {
  char source[512];
  snprintf(source, sizeof source, "\n%s;\nout vec4 result;\nvoid main() { result = vec4(vec3(%s), 1); }\n", uniforms, colour);
  return program(name, (Stages){QUAD_VERTEX, .fragment = source});
}

static const uint32_t *filled(uint32_t texel) {
  static uint32_t texels[8 * 8 * 4];
  for (size_t i = 0; i < COUNT(texels); i++) texels[i] = texel;
  return texels;
}

static GLuint named(const char *name, GLenum target) {
  GLuint id;
  glGenTextures(1, &id);
  glBindTexture(target, id);
  glObjectLabel(GL_TEXTURE, id, -1, name);
  return id;
}

static GLuint coloured_mips(const char *name) {
  GLuint id = texture(name, GL_RGBA8, 8, 8, 4);
  for (int mip = 0; mip < 4; mip++)
    glTexSubImage2D(GL_TEXTURE_2D, mip, 0, 0, 8 >> mip, 8 >> mip, GL_RGBA, GL_UNSIGNED_BYTE, filled(MIP_COLOURS[mip]));
  return id;
}

// It keeps GL's default filter, which needs every mip.
static GLuint one_mip(const char *name, GLenum format, int side, uint32_t texel) {
  GLuint id = named(name, GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, format, side, side, 0, format, GL_UNSIGNED_BYTE, filled(texel));
  return id;
}

// RenderDoc stops recording the parameters of an object that is edited so often, and saves them as the frame begins.
// On ES it saves every border as white, so those are set first.
#define OFTEN for (int i = 0; i < 32; i++)

static void set_up_saved_parameters(void) {
  glGenSamplers(1, &sampler);
  glSamplerParameterfv(sampler, GL_TEXTURE_BORDER_COLOR, (float[]){0.2, 0.4, 0.6, 1});
  OFTEN glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
  glSamplerParameterf(sampler, GL_TEXTURE_MIN_LOD, 1);
  glSamplerParameterf(sampler, GL_TEXTURE_MAX_LOD, 3);

  saved = coloured_mips("Saved");
  OFTEN glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_R, GL_MIRRORED_REPEAT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 2);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ONE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_ZERO);

  integers = texture("Integers", GL_RGBA8UI, 8, 8, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, filled(~0u));
  glTexParameterIuiv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, (GLuint[]){10, 20, 30, 40});
  OFTEN glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
}

#ifndef GLES
static void set_up_desktop(void) {
  read.array = reader("Array", "uniform sampler2DArray unit", "textureLod(unit, vec3(0), 0.0)");
  read.rectangle = reader("Rectangle", "uniform sampler2DRect unit", "texture(unit, vec2(4))");
  read.texels = reader("Texels", "uniform samplerBuffer unit", "texelFetch(unit, 0)");
  read.image = reader("Image", "layout(binding = 1, r32ui) readonly uniform uimage2D unit",
                      "unpackUnorm4x8(imageLoad(unit, ivec2(0)).r)");

  layers = named("Layers", GL_TEXTURE_2D_ARRAY);
  glTexStorage3D(GL_TEXTURE_2D_ARRAY, 4, GL_RGBA8, 8, 8, 5);
  for (int mip = 0; mip < 4; mip++) glClearTexImage(layers, mip, GL_RGBA, GL_UNSIGNED_BYTE, &MIP_COLOURS[mip]);
  GLuint outer_view;
  glGenTextures(1, &outer_view);
  glGenTextures(1, &inner_view);
  glTextureView(outer_view, GL_TEXTURE_2D_ARRAY, layers, GL_RGBA8, 1, 2, 1, 3);
  glTextureView(inner_view, GL_TEXTURE_2D_ARRAY, outer_view, GL_RGBA8, 1, 9, 1, 9);

  rectangle = named("Rectangle", GL_TEXTURE_RECTANGLE);
  glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_RGBA8, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, filled(MIP_COLOURS[1]));

  second_buffer = buffer("Second", GL_TEXTURE_BUFFER, 512, filled(MIP_COLOURS[2]));
  texels = named("Texels", GL_TEXTURE_BUFFER);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA8, buffer("First", GL_TEXTURE_BUFFER, 64, filled(MIP_COLOURS[0])));
}
#endif

static void setup(void) {
  read.flat = reader("Flat", "uniform sampler2D unit", "textureLod(unit, vec2(0.5), 0.0)");
  read.outside = reader("Outside", "uniform sampler2D unit", "textureLod(unit, vec2(0.5, 4), 0.0)");
  read.smallest = reader("Smallest", "uniform sampler2D unit", "textureLod(unit, vec2(0.5), 9.0)");
  read.integers = reader("Integers", "uniform highp usampler2D unit", "vec4(texture(unit, vec2(0.5, 4))) / 255.0");
  read.cube = reader("Cube", "uniform samplerCube unit", "texture(unit, vec3(1, 0, 0))");
  read.both = reader("Both", "uniform sampler2D unit; uniform samplerCube other",
                     "texture(unit, vec2(0)) + texture(other, vec3(1))");
  read.block = reader("Block", "layout(std140, binding = 3) uniform Missing { vec4 tint; }", "tint");
  quad_vertex_array();

  set_up_saved_parameters();
  edited = coloured_mips("Edited");
  stencil = texture("Stencil", GL_DEPTH24_STENCIL8, 8, 8, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, filled(77));
  cube = named("Cube", GL_TEXTURE_CUBE_MAP);
  glTexStorage2D(GL_TEXTURE_CUBE_MAP, 1, GL_RGBA8, 8, 8);
  glTexSubImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, 0, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, filled(MIP_COLOURS[1]));
  no_mips = one_mip("No mips", GL_RGBA, 8, MIP_COLOURS[1]);
  generated = one_mip("Generated", GL_RGBA, 8, MIP_COLOURS[1]);
  glGenerateMipmap(GL_TEXTURE_2D);
#ifdef GLES
  luminance_alpha = one_mip("Luminance and alpha", GL_LUMINANCE_ALPHA, 1, 0xC040);
  alpha = one_mip("Alpha", GL_ALPHA, 1, 0xC0);
#else
  set_up_desktop();
  glBindTextureUnit(0, 0);
#endif
  glBindTexture(GL_TEXTURE_CUBE_MAP, 0);
}

static void show(const char *name, GLuint program, GLenum target, GLuint texture) {
  static int cell;
  REGION(name) {
    glBindTexture(target, texture);
    draw_quad(program, (Quad){{8 * (cell % 8), 8 * (cell / 8), 8, 8}});
    glBindTexture(target, 0);
  }
  cell++;
}

// A call that GL refuses.
#define REFUSED(call) (call, REQUIRE(glGetError() != GL_NO_ERROR))

static void show_parameters(void) {
  glBindSampler(0, sampler);
  show("Saved sampler", read.outside, GL_TEXTURE_2D, edited);  // The border: 51, 102, 153
  glBindSampler(0, 0);
  show("Saved texture", read.smallest, GL_TEXTURE_2D, saved);    // Blue, swizzled to yellow
  show("Saved border", read.integers, GL_TEXTURE_2D, integers);  // 10, 20, 30

  glBindTexture(GL_TEXTURE_2D, edited);
  glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT);
  glTexParameterIiv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, (GLint[]){GL_REPEAT});
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 9);
  glTexParameteri(GL_TEXTURE_2D, TEXTURE_SRGB_DECODE, SKIP_DECODE);
  glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, (GLint[]){GL_ZERO});
  REFUSED(glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR_MIPMAP_LINEAR));
  show("Edited", read.flat, GL_TEXTURE_2D, edited);  // White, swizzled to cyan

  glBindTexture(GL_TEXTURE_2D, stencil);
  glTexParameteri(GL_TEXTURE_2D, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ZERO);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_ZERO);
  show("Stencil", read.integers, GL_TEXTURE_2D, stencil);  // 77, 0, 0
  show("Cube", read.cube, GL_TEXTURE_CUBE_MAP, cube);      // Green
}

static void show_lacks(void) {
  show("Unbound", read.flat, GL_TEXTURE_2D, 0);                // Black
  show("Other target", read.flat, GL_TEXTURE_CUBE_MAP, cube);  // Black
  REFUSED(show("Conflict", read.both, GL_TEXTURE_2D, saved));  // The background
  show("No mips", read.flat, GL_TEXTURE_2D, no_mips);          // Black
  show("Generated", read.flat, GL_TEXTURE_2D, generated);      // Green

  glBindTexture(GL_TEXTURE_2D, no_mips);
  glGenerateMipmap(GL_TEXTURE_2D);
  show("Generated in the frame", read.flat, GL_TEXTURE_2D, no_mips);  // Green

  glBindTexture(GL_TEXTURE_2D, integers);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  show("Blended integers", read.integers, GL_TEXTURE_2D, integers);  // Black
  show("No block", read.block, GL_TEXTURE_2D, 0);                    // Undefined
}

#ifdef GLES
static void show_own(void) {
  glBindTexture(GL_TEXTURE_2D, luminance_alpha);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_ALPHA);
  show("Luminance and alpha", read.flat, GL_TEXTURE_2D, luminance_alpha);  // 64, 64, 192
  show("Alpha", read.flat, GL_TEXTURE_2D, alpha);                          // Black
}
#else
static void show_own(void) {
  show("View", read.array, GL_TEXTURE_2D_ARRAY, inner_view);           // Blue
  show("Rectangle", read.rectangle, GL_TEXTURE_RECTANGLE, rectangle);  // Green
  show("First buffer", read.texels, GL_TEXTURE_BUFFER, texels);        // Red
  glTextureBufferRange(texels, GL_RGBA8, second_buffer, 256, 128);
  show("Second buffer", read.texels, GL_TEXTURE_BUFFER, texels);  // Blue

  glBindImageTexture(1, layers, 1, GL_FALSE, 2, GL_READ_ONLY, GL_R32UI);
  show("Image", read.image, GL_TEXTURE_2D, 0);  // Green

  glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
  glTextureParameteriv(cube, GL_TEXTURE_SWIZZLE_RGBA, (GLint[]){GL_GREEN, GL_RED, GL_ONE, GL_ZERO});
  glTextureParameterf(cube, TEXTURE_MAX_ANISOTROPY, 4);
  show("Seamless", read.cube, GL_TEXTURE_CUBE_MAP, cube);  // Green, swizzled to magenta
}
#endif

static void frame(void) {
  clear_window();
  show_parameters();
  show_lacks();
  show_own();
}
