// A texture of each shape, whose every texel says where it is. vk-shapes has the same textures.
//
// The texel at x, y of a layer, face or slice z of mip m is (x + 16 * y, z, m, 255). "Array" is 5 x 3 with 3 layers and 3
// mips, "Cube" 4 x 4 with 2 mips, and "Volume" 5 x 3 x 4 with 3 mips. "Samples" is 5 x 3 with 4 samples of red.
// "../Depth" is 5 x 3, with depth 0.25 and stencil 7.
#include "harness/gl.h"

static GLuint textures[5];

static GLuint create(const char *name, GLenum target) {
  GLuint id;
  glCreateTextures(target, 1, &id);
  glObjectLabel(GL_TEXTURE, id, -1, name);
  return id;
}

static GLuint filled(const char *name, GLenum target, int width, int height, int depth, int mips) {
  GLuint id = create(name, target);
  if (target == GL_TEXTURE_CUBE_MAP) glTextureStorage2D(id, mips, GL_RGBA8, width, height);
  else glTextureStorage3D(id, mips, GL_RGBA8, width, height, depth);
  for (int mip = 0; mip < mips; mip++) {
    int across = width >> mip ?: 1, down = height >> mip ?: 1, slices = target == GL_TEXTURE_3D ? depth >> mip : depth;
    uint32_t texels[128];
    for (int i = 0; i < across * down * slices; i++)
      texels[i] = (i % across + 16 * (i / across % down)) | i / (across * down) << 8 | mip << 16 | 255u << 24;
    glTextureSubImage3D(id, mip, 0, 0, 0, across, down, slices, GL_RGBA, GL_UNSIGNED_BYTE, texels);
  }
  return id;
}

static void setup(void) {
  textures[0] = filled("Array", GL_TEXTURE_2D_ARRAY, 5, 3, 3, 3);
  textures[1] = filled("Cube", GL_TEXTURE_CUBE_MAP, 4, 4, 6, 2);
  textures[2] = filled("Volume", GL_TEXTURE_3D, 5, 3, 4, 3);
  textures[3] = create("Samples", GL_TEXTURE_2D_MULTISAMPLE);
  glTextureStorage2DMultisample(textures[3], 4, GL_RGBA8, 5, 3, GL_TRUE);
  glClearTexImage(textures[3], 0, GL_RGBA, GL_FLOAT, &RED);
  textures[4] = texture("../Depth", GL_DEPTH32F_STENCIL8, 5, 3, 1);
  glClearTexImage(textures[4], 0, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV, &(struct { float d; int s; }){0.25, 7});
}

static void frame(void) {
  clear_window();
  for (int unit = 0; unit < COUNT(textures); unit++) glBindTextureUnit(unit, textures[unit]);
}
