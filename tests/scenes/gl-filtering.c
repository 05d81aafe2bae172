// Filtered lookups in textures of noise. Each marker holds one draw, which fills the window.
#include "harness/gl.h"

#define BC1 0x83F1

// `at` runs well past the texture's edges, and `far` shrinks it more and more.
static const char LOOKUP[] = R"(
uniform %s noise;
in vec2 uv;
out vec4 result;

void main() {
  vec2 at = uv * 3.1 - 1.037;
  vec2 far = (uv - 0.5) / (1.1 - uv.y) * 3.0;
  vec3 direction = vec3(sin(uv.x * 6.4) * sin(uv.y * 3.3), cos(uv.y * 3.3), cos(uv.x * 6.4) * sin(uv.y * 3.3));
  result = vec4(%s);
}
)";

typedef struct {
  const char *name, *sampler, *lookup;
  GLenum target, format, wrap;
  // 0 for a texture of 12 x 8.
  int side, layers;
  // The frame makes its mips from the first.
  bool generates_mips;
  GLuint program, texture;
} Trial;

#define FLAT(name, lookup, format, wrap) {name, "sampler2D", lookup, GL_TEXTURE_2D, format, wrap}

static Trial trials[] = {
    FLAT("Repeat", "textureLodOffset(noise, at, 0, ivec2(-3, 2))", GL_RGBA8, GL_REPEAT),
    FLAT("Mirror", "textureLod(noise, at, 0)", GL_SRGB8_ALPHA8, GL_MIRRORED_REPEAT),
    FLAT("Edge", "textureLod(noise, at, 1.3)", GL_RGB10_A2, GL_CLAMP_TO_EDGE),
    FLAT("Border", "textureLod(noise, at, 0)", GL_RG16F, GL_CLAMP_TO_BORDER),
    FLAT("Mirror once", "textureLod(noise, at, 0)", GL_RGB8, GL_MIRROR_CLAMP_TO_EDGE),
    FLAT("Mips", "texture(noise, far)", GL_RGBA32F, GL_REPEAT),
    FLAT("Bias", "texture(noise, far, 0.7)", GL_R11F_G11F_B10F, GL_REPEAT),
    FLAT("Gradients", "textureGrad(noise, at, uv * 0.2, uv.yx * 0.3)", GL_RGBA16, GL_REPEAT),
    FLAT("Gather", "textureGather(noise, (floor(at * 9) + 0.9) / vec2(12, 8), 1)", GL_RGBA8, GL_CLAMP_TO_BORDER),
    FLAT("Fetch", "texelFetch(noise, ivec2(uv * vec2(4, 2)), int(uv.y * 2))", GL_RGBA8, GL_REPEAT),
    {"Blocks", "sampler2D", "textureLod(noise, uv, 0)", GL_TEXTURE_2D, BC1, GL_REPEAT, 44},
    {"Shadow", "sampler2DShadow", "textureLod(noise, vec3(at, 0.401), 0)", GL_TEXTURE_2D, GL_DEPTH_COMPONENT16, GL_REPEAT},
    {"Array", "sampler2DArray", "texture(noise, vec3(far, at.x * 2))", GL_TEXTURE_2D_ARRAY, GL_RGBA8, GL_REPEAT, 0, 3},
    {"Volume", "sampler3D", "textureLod(noise, at.xyx * vec3(1, 1, 0.7), 0.4)", GL_TEXTURE_3D, GL_RGBA8, GL_CLAMP_TO_BORDER, 0, 4},
    {"Cubes", "samplerCubeArray", "textureLod(noise, vec4(direction, uv.x), 0.5)", GL_TEXTURE_CUBE_MAP_ARRAY, GL_RGBA8, GL_REPEAT, 4, 12},
    {"Made mips", "sampler2D", "textureLod(noise, uv, uv.x * 3)", GL_TEXTURE_2D, GL_RGBA8, GL_REPEAT, .generates_mips = true},
    {"Made volume", "sampler3D", "textureLod(noise, uv.xyx, 1)", GL_TEXTURE_3D, GL_RGBA16F, GL_REPEAT, 0, 4, true},
};

static GLuint blitted;

// From 64 to 191, so that a driver's rounding of weights counts for little.
static const uint8_t *noise(void) {
  static uint8_t bytes[4 * 12 * 12 * 12];
  static uint32_t seed = 1;
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 64 + ((seed = seed * 1664525 + 1013904223) >> 25);
  return bytes;
}

static void make_texture(Trial *it) {
  int width = it->side ? it->side : 12, height = it->side ? it->side : 8, mips = it->format == BC1 ? 1 : 3;
  GLenum channels = it->format == GL_DEPTH_COMPONENT16 ? GL_DEPTH_COMPONENT : GL_RGBA;
  glGenTextures(1, &it->texture);
  glBindTexture(it->target, it->texture);
  if (it->layers) glTexStorage3D(it->target, mips, it->format, width, height, it->layers);
  else glTexStorage2D(it->target, mips, it->format, width, height);
  for (int mip = 0; mip < mips; mip++, width /= 2, height /= 2) {
    int layers = it->target == GL_TEXTURE_3D ? it->layers >> mip : it->layers;
    if (it->format == BC1) glCompressedTexSubImage2D(it->target, mip, 0, 0, width, height, BC1, width * height / 2, noise());
    else if (layers) glTexSubImage3D(it->target, mip, 0, 0, 0, width, height, layers, channels, GL_UNSIGNED_BYTE, noise());
    else glTexSubImage2D(it->target, mip, 0, 0, width, height, channels, GL_UNSIGNED_BYTE, noise());
  }
  glTexParameteri(it->target, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(it->target, GL_TEXTURE_WRAP_S, it->wrap);
  glTexParameteri(it->target, GL_TEXTURE_WRAP_T, it->wrap);
  glTexParameteri(it->target, GL_TEXTURE_WRAP_R, it->wrap);
  glTexParameterfv(it->target, GL_TEXTURE_BORDER_COLOR, (float[]){0.2, 0.8, 0.6, 0.4});
  if (channels == GL_DEPTH_COMPONENT) glTexParameteri(it->target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
}

static void setup(void) {
  quad_vertex_array();
  glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
  for (Trial *it = trials; it < trials + COUNT(trials); it++) {
    char source[1024];
    snprintf(source, sizeof source, LOOKUP, it->sampler, it->lookup);
    it->program = program(it->name, (Stages){QUAD_VERTEX, .fragment = source});
    make_texture(it);
  }
  blitted = framebuffer("Blitted", trials[0].texture, 0, 0);
}

static void frame(void) {
  clear_window();
  for (Trial *it = trials; it < trials + COUNT(trials); it++) REGION(it->name) {
    glBindTexture(it->target, it->texture);
    if (it->generates_mips) glGenerateMipmap(it->target);
    draw_quad(it->program, (Quad){{0, 0, 64, 64}});
  }
  REGION("Blits") {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, blitted);
    glBlitFramebuffer(12, 0, 0, 8, 0, 0, 64, 40, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBlitFramebuffer(2, 1, 11, 7, 4, 60, 31, 42, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBlitFramebuffer(0, 0, 12, 8, 58, 60, 70, 52, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
}
