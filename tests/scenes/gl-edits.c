// Draws for edits to change: layered quads, a block that a dispatch writes, and a texture of each kind.
#include "harness/gl.h"
#include "harness/edits.h"

static GLuint flat, block, kinds, writer, target;

static GLuint yellow(const char *name, GLenum kind, int unit, int depth) {
  GLuint id;
  glCreateTextures(kind, 1, &id);
  if (kind == GL_TEXTURE_1D) glTextureStorage1D(id, 1, GL_RGBA8, 2);
  else if (kind == GL_TEXTURE_CUBE_MAP) glTextureStorage2D(id, 1, GL_RGBA8, 2, 2);
  else glTextureStorage3D(id, 1, GL_RGBA8, 2, 2, depth);
  glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glClearTexImage(id, 0, GL_RGBA, GL_FLOAT, &YELLOW);
  glObjectLabel(GL_TEXTURE, id, -1, name);
  glBindTextureUnit(unit, id);
  return id;
}

static void create_textures(void) {
  yellow("Row", GL_TEXTURE_1D, 3, 1);
  GLuint layers = yellow("Layers", GL_TEXTURE_2D_ARRAY, 4, 2), layer;
  glGenTextures(1, &layer);
  glTextureView(layer, GL_TEXTURE_2D, layers, GL_RGBA8, 0, 1, 1, 1);
  glTextureParameteri(layer, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTextureParameteri(layer, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glBindTextureUnit(5, layer);
  yellow("Volume", GL_TEXTURE_3D, 6, 2);
  yellow("Cube", GL_TEXTURE_CUBE_MAP, 7, 6);
  yellow("Cubes", GL_TEXTURE_CUBE_MAP_ARRAY, 8, 12);
}

static void setup(void) {
  flat = program("Flat", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT});
  block = program("Block", (Stages){QUAD_VERTEX, .fragment = BLOCK_FRAGMENT});
  kinds = program("Kinds", (Stages){QUAD_VERTEX, .fragment = KINDS_FRAGMENT});
  writer = program("Writer", (Stages){.compute = WRITER});
  quad_vertex_array();
  GLuint colours = buffer("Colours", GL_UNIFORM_BUFFER, 512, (char[512]){0});
  glBindBufferRange(GL_UNIFORM_BUFFER, 1, colours, BLOCK_OFFSET, 2 * sizeof(Colour));
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, colours);

  GLuint depth = texture("Depth", GL_DEPTH24_STENCIL8, WIDTH, HEIGHT, 1);
  target = framebuffer("Target", texture("Scene", GL_RGBA8, WIDTH, HEIGHT, 1), 0, 0);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  create_textures();
  glEnable(GL_DEPTH_TEST);
}

static void frame(void) {
  clear_window();
  REGION("Write") {
    glUseProgram(writer);
    glDispatchCompute(1, 1, 1);
  }
  glMemoryBarrier(GL_UNIFORM_BARRIER_BIT);
  glBindFramebuffer(GL_FRAMEBUFFER, target);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  glStencilFunc(GL_EQUAL, 1, 0xff);
  DRAW_LAYERS(flat);
  DRAW_BLOCKS(block);
  REGION("Kinds") draw_quad(kinds, KINDS_QUAD);
  glBlitNamedFramebuffer(target, 0, 0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}
