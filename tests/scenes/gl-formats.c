// A texture of random bytes in each format, named after it, beside what the driver samples from those bytes.
//
// "Sampled NAME" is RGBA32F, and holds texelFetch of each texel of NAME. The frame draws the nth
// format's texels to the window from 32 * (n % 8), 16 * (n / 8), counted from the bottom left.
#define WIDTH 256
#define HEIGHT 112
#include "harness/gl.h"

#define SIDES(format) ((format).block_bytes ? 30 : 7), ((format).block_bytes ? 14 : 3)
#define PLAIN(NAME, FORMAT, TYPE) {#NAME, GL_##NAME, GL_##FORMAT, GL_##TYPE}
#define BLOCKS(NAME, bytes, width, height) {#NAME, GL_COMPRESSED_##NAME, .block_bytes = bytes, width, height}

typedef struct {
  const char *name;
  GLenum internal, format, type;
  int block_bytes, block_width, block_height;
  GLuint texture, sampled;
} Format;

static Format formats[] = {
    PLAIN(R8, RED, UNSIGNED_BYTE),
    PLAIN(RG8_SNORM, RG, BYTE),
    PLAIN(RGB8, RGB, UNSIGNED_BYTE),
    PLAIN(RGBA8, BGRA, UNSIGNED_BYTE),
    PLAIN(RGBA8_SNORM, RGBA, BYTE),
    PLAIN(RGBA16, RGBA, UNSIGNED_SHORT),
    PLAIN(R16_SNORM, RED, SHORT),
    PLAIN(RGBA16F, RGBA, HALF_FLOAT),
    PLAIN(RG32F, RG, FLOAT),
    PLAIN(RGB565, RGB, UNSIGNED_SHORT_5_6_5),
    PLAIN(RGBA4, RGBA, UNSIGNED_SHORT_4_4_4_4),
    PLAIN(RGB5_A1, RGBA, UNSIGNED_SHORT_5_5_5_1),
    PLAIN(R3_G3_B2, RGB, UNSIGNED_BYTE_3_3_2),
    PLAIN(RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV),
    PLAIN(R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV),
    PLAIN(RGB9_E5, RGB, UNSIGNED_INT_5_9_9_9_REV),
    PLAIN(RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE),
    PLAIN(RGB10_A2UI, RGBA_INTEGER, UNSIGNED_INT_2_10_10_10_REV),
    PLAIN(RG16I, RG_INTEGER, SHORT),
    PLAIN(R32I, RED_INTEGER, INT),
    PLAIN(DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT),
    PLAIN(DEPTH_COMPONENT24, DEPTH_COMPONENT, UNSIGNED_INT),
    PLAIN(DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8),
    BLOCKS(RGB_S3TC_DXT1_EXT, 8, 4, 4),
    BLOCKS(RGBA_S3TC_DXT1_EXT, 8, 4, 4),
    BLOCKS(RGBA_S3TC_DXT3_EXT, 16, 4, 4),
    BLOCKS(RGBA_S3TC_DXT5_EXT, 16, 4, 4),
    BLOCKS(RED_RGTC1, 8, 4, 4),
    BLOCKS(SIGNED_RED_RGTC1, 8, 4, 4),
    BLOCKS(RG_RGTC2, 16, 4, 4),
    BLOCKS(SIGNED_RG_RGTC2, 16, 4, 4),
    BLOCKS(RGB_BPTC_UNSIGNED_FLOAT, 16, 4, 4),
    BLOCKS(RGB_BPTC_SIGNED_FLOAT, 16, 4, 4),
    BLOCKS(RGBA_BPTC_UNORM, 16, 4, 4),
    BLOCKS(RGB8_ETC2, 8, 4, 4),
    BLOCKS(RGB8_PUNCHTHROUGH_ALPHA1_ETC2, 8, 4, 4),
    BLOCKS(RGBA8_ETC2_EAC, 16, 4, 4),
    BLOCKS(R11_EAC, 8, 4, 4),
    BLOCKS(SIGNED_R11_EAC, 8, 4, 4),
    BLOCKS(RG11_EAC, 16, 4, 4),
    BLOCKS(SIGNED_RG11_EAC, 16, 4, 4),
    BLOCKS(RGBA_ASTC_4x4_KHR, 16, 4, 4),
    BLOCKS(RGBA_ASTC_5x4_KHR, 16, 5, 4),
    BLOCKS(RGBA_ASTC_6x6_KHR, 16, 6, 6),
    BLOCKS(RGBA_ASTC_8x5_KHR, 16, 8, 5),
    BLOCKS(RGBA_ASTC_10x8_KHR, 16, 10, 8),
    BLOCKS(RGBA_ASTC_12x12_KHR, 16, 12, 12),
};

static const char COVER_VERTEX[] = R"(
out vec2 uv;

void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
)";

// It follows the start of the declaration of a sampler.
static const char FETCH_FRAGMENT[] = R"(sampler2D picture;
in vec2 uv;
out vec4 result;

void main() {
  result = vec4(texelFetch(picture, ivec2(uv * textureSize(picture, 0)), 0));
}
)";

static GLuint floats, unsigned_integers, signed_integers;
static uint8_t bytes[32][16];

static void randomise(uint8_t *block) {
  static uint32_t state = 1;
  for (int i = 0; i < 16; i++) block[i] = (state = state * 1664525 + 1013904223) >> 24;
}

static void fetch(const Format *format, GLuint source, int x, int y) {
  char last = format->name[strlen(format->name) - 1];
  glUseProgram(strstr(format->name, "UI") ? unsigned_integers : last == 'I' ? signed_integers : floats);
  glBindTexture(GL_TEXTURE_2D, source);
  glViewport(x, y, SIDES(*format));
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

// Fills `to` from `bytes`, and samples it into the bound framebuffer.
static void upload_and_sample(const Format *format, GLuint to) {
  glBindTexture(GL_TEXTURE_2D, to);
  if (format->block_bytes) {
    int size = (29 / format->block_width + 1) * (13 / format->block_height + 1) * format->block_bytes;
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 30, 14, format->internal, size, bytes);
  } else {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 7, 3, format->format, format->type, bytes);
  }
  fetch(format, to, 0, 0);
}

// Most random ASTC blocks are invalid or HDR, and sample as magenta. Those are drawn again.
static void keep_valid_astc(const Format *format) {
  GLuint trial = texture("Trial", format->internal, 30, 14, 1);
  for (bool is_valid = false; !is_valid;) {
    uint32_t texels[14][30];
    // A block of one colour has two reserved bits that must be set, which Mesa does not check.
    for (int block = 0; block < 32; block++)
      if (bytes[block][0] == 0xFC && bytes[block][1] & 1) bytes[block][1] |= 0x0C;
    upload_and_sample(format, trial);
    glReadPixels(0, 0, 30, 14, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    is_valid = true;
    for (int y = 0; y < 14; y++)
      for (int x = 0; x < 30; x++)
        if (texels[y][x] == 0xFFFF00FF) {
          randomise(bytes[y / format->block_height * (29 / format->block_width + 1) + x / format->block_width]);
          is_valid = false;
        }
  }
  glDeleteTextures(1, &trial);
}

static GLuint fetcher(const char *name, const char *prefix) {
  char fragment[512];
  snprintf(fragment, sizeof fragment, "\nuniform %s%s", prefix, FETCH_FRAGMENT);
  return program(name, (Stages){COVER_VERTEX, .fragment = fragment});
}

static void setup(void) {
  floats = fetcher("Floats", "");
  unsigned_integers = fetcher("Unsigned", "u");
  signed_integers = fetcher("Signed", "i");
  vertex_array("None");
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);  // RenderDoc v1.24 garbles padded rows of packed types.
  for (Format *format = formats; format < formats + COUNT(formats); format++) {
    char name[64];
    snprintf(name, sizeof name, "Sampled %s", format->name);
    format->sampled = texture(name, GL_RGBA32F, SIDES(*format), 1);
    framebuffer("Target", format->sampled, 0, 0);
    for (int block = 0; block < 32; block++) {
      randomise(bytes[block]);
      // Every mode of BC6H is in the low five bits, and that of BC7 is the lowest bit that is set.
      if (strstr(format->name, "BPTC_UNORM")) bytes[block][0] = (bytes[block][0] << 1 | 1) << block % 8;
      else if (strstr(format->name, "BPTC")) bytes[block][0] = bytes[block][0] << 5 | block;
    }
    if (strstr(format->name, "ASTC")) keep_valid_astc(format);
    format->texture = texture(format->name, format->internal, SIDES(*format), 1);
    upload_and_sample(format, format->texture);
  }
}

static void frame(void) {
  clear_window();
  for (int n = 0; n < COUNT(formats); n++) {
    glBindTexture(GL_TEXTURE_2D, formats[n].sampled);  // Only what the frame touches is captured.
    fetch(&formats[n], formats[n].texture, 32 * (n % 8), 16 * (n / 8));
  }
}
