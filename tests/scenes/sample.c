// The page's sample: a sculpture among columns at dusk, with a shadow map and bloom, on GL core 3.3.
#define WIDTH 960
#define HEIGHT 540
#define GL_VERSION_WANTED 33
#include "harness/geometry.h"
#include "harness/sample-shaders.h"

enum { SHADOW_SIZE = 1024, COLUMNS = 7 };
enum { SHADOW_UNIT, TILES_UNIT, SCENE_UNIT, BLUR_UNIT, BLOOM_UNIT };

typedef struct { Vec3 albedo; float metal, glow, tiling; } Material;
typedef struct { GLuint framebuffer; int width, height; } Target;

static GLuint shadow, lit, sky, blur, composite, no_vertices, current;
static Mesh ground, cylinder, ball, knot;
static Target shadow_map, scene, half_blurred, bloom, window = {0, WIDTH, HEIGHT};

#define SET(type, name, ...) glUniform##type(glGetUniformLocation(current, name), __VA_ARGS__)

static GLuint smooth_texture(const char *name, int unit, GLenum format, int width, int height, int mips) {
  glActiveTexture(GL_TEXTURE0 + unit);
  GLuint id = texture(name, format, width, height, mips);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  return id;
}

static Target colour_target(const char *name, const char *texture_name, int unit, int width, int height, GLuint depth) {
  return (Target){framebuffer(name, smooth_texture(texture_name, unit, GL_RGBA8, width, height, 1), 0, depth), width, height};
}

static void create_textures(void) {
  GLuint depth = texture("Scene depth", GL_DEPTH_COMPONENT24, WIDTH, HEIGHT, 1);
  scene = colour_target("Scene pass", "Scene colour", SCENE_UNIT, WIDTH, HEIGHT, depth);
  half_blurred = colour_target("Horizontal blur pass", "Bloom, half blurred", BLUR_UNIT, WIDTH / 2, HEIGHT / 2, 0);
  bloom = colour_target("Vertical blur pass", "Bloom", BLOOM_UNIT, WIDTH / 2, HEIGHT / 2, 0);

  depth = smooth_texture("Shadow map", SHADOW_UNIT, GL_DEPTH_COMPONENT16, SHADOW_SIZE, SHADOW_SIZE, 1);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  shadow_map = (Target){framebuffer("Shadow pass", 0, 0, depth), SHADOW_SIZE, SHADOW_SIZE};
  glDrawBuffer(GL_NONE);

  static uint8_t tiles[128][128][4];
  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 128; x++) {
      memset(tiles[y][x], x % 64 < 2 || y % 64 < 2 ? 110 : (x < 64) == (y < 64) ? 255 : 200, 3);
      tiles[y][x][3] = 255;
    }
  smooth_texture("Floor tiles", TILES_UNIT, GL_RGBA8, 128, 128, 8);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 128, 128, GL_RGBA, GL_UNSIGNED_BYTE, tiles);
  glGenerateMipmap(GL_TEXTURE_2D);
}

static void setup(void) {
  shadow = program("Shadow caster", (Stages){SHADOW_VERTEX, .fragment = "\nvoid main() {}\n"});
  sky = program("Sky", (Stages){SCREEN_VERTEX, .fragment = SKY_FRAGMENT});
  blur = program("Blur", (Stages){SCREEN_VERTEX, .fragment = BLUR_FRAGMENT});
  current = lit = program("Lit surface", (Stages){LIT_VERTEX, .fragment = LIT_FRAGMENT});
  SET(1i, "tiles", TILES_UNIT);
  current = composite = program("Composite", (Stages){SCREEN_VERTEX, .fragment = COMPOSITE_FRAGMENT});
  SET(1i, "scene", SCENE_UNIT);
  SET(1i, "bloom", BLOOM_UNIT);

  no_vertices = vertex_array("Full screen");
  ground = mesh("Ground", plane, 1, 1);
  cylinder = mesh("Cylinder", drum, 48, 13);
  ball = mesh("Sphere", sphere, 24, 14);
  knot = mesh("Trefoil", trefoil, 128, 14);
  create_textures();

  const Vec3 eye = {1.6, 3.7, 11.5}, to_sun = unit((Vec3){-0.75, 0.5, 0.35});
  struct { Mat4 world_to_camera, world_to_sun; _Alignas(16) Vec3 eye, to_sun; } view = {
      camera(eye, (Vec3){0, 1.75, 0}, 2.7, (float)WIDTH / HEIGHT, true), camera(times(to_sun, 16), (Vec3){}, 1 / 8.f, 1, false), eye, to_sun};
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer("View", GL_UNIFORM_BUFFER, sizeof view, &view));
  glDepthFunc(GL_LEQUAL);
}

static void begin_pass(Target target, GLuint program) {
  glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
  glViewport(0, 0, target.width, target.height);
  glUseProgram(current = program);
}

static void draw(Mesh mesh, Vec3 origin, Vec3 scale, Material material) {
  glBindVertexArray(mesh.vertex_array);
  SET(3fv, "origin", 1, &origin.x);
  SET(3fv, "scale", 1, &scale.x);
  if (current == lit) {
    SET(3fv, "albedo", 1, &material.albedo.x);
    SET(1f, "metal", material.metal);
    SET(1f, "glow", material.glow);
    SET(1f, "tiling", material.tiling);
  }
  glDrawElements(GL_TRIANGLES, mesh.indices, GL_UNSIGNED_SHORT, NULL);
}

static void draw_full_screen(void) {
  glBindVertexArray(no_vertices);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

static Vec3 on_column(int index, float height) {
  float angle = (index / (COLUMNS - 1.f) - 0.5f) * 0.56f * TAU;
  return (Vec3){5.4f * sinf(angle), height, -5.4f * cosf(angle)};
}

static void draw_solids(void) {
  const Material marble = {{0.62, 0.58, 0.55}}, slate = {{0.07, 0.1, 0.15}}, gold = {{1, 0.56, 0.14}, .metal = 1};
  REGION("Sculpture") {
    draw(knot, (Vec3){0, 2.65, 0}, (Vec3){0.56, 0.56, 0.56}, gold);
    draw(cylinder, (Vec3){0, 0.42, 0}, (Vec3){1.7, 0.16, 1.7}, slate);
    draw(cylinder, (Vec3){0, 0.13, 0}, (Vec3){2.5, 0.13, 2.5}, marble);
  }
  REGION("Columns") for (int i = 0; i < COLUMNS; i++) draw(cylinder, on_column(i, 1.2), (Vec3){0.36, 1.2, 0.36}, marble);
  REGION("Spheres") {
    draw(ball, (Vec3){-2.5, 0.55, 3}, (Vec3){0.55, 0.55, 0.55}, (Material){{0.03, 0.42, 0.5}, .metal = 0.7});
    draw(ball, (Vec3){3.2, 0.42, 3.2}, (Vec3){0.42, 0.42, 0.42}, (Material){{0.7, 0.05, 0.1}, .metal = 0.5});
  }
}

static void frame(void) {
  glEnable(GL_DEPTH_TEST);
  REGION("Shadow map") {
    begin_pass(shadow_map, shadow);
    glClear(GL_DEPTH_BUFFER_BIT);
    draw_solids();
  }
  REGION("Scene") {
    begin_pass(scene, sky);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    REGION("Sky") draw_full_screen();
    glUseProgram(current = lit);
    REGION("Floor") draw(ground, (Vec3){}, (Vec3){80, 1, 40}, (Material){{0.2, 0.2, 0.25}, .tiling = 1});
    draw_solids();
    REGION("Lamps") for (int i = 0; i < COLUMNS; i++)
      draw(ball, on_column(i, 2.85), (Vec3){0.3, 0.3, 0.3}, (Material){i % 2 ? (Vec3){1, 0.25, 0.45} : (Vec3){0.1, 0.75, 1}, .glow = 2});
  }
  glDisable(GL_DEPTH_TEST);
  REGION("Post-processing") {
    REGION("Bloom") {
      begin_pass(half_blurred, blur);
      SET(1i, "source", SCENE_UNIT);
      SET(2f, "direction", 3.f / WIDTH, 0);
      draw_full_screen();
      begin_pass(bloom, blur);
      SET(1i, "source", BLUR_UNIT);
      SET(2f, "direction", 0, 3.f / HEIGHT);
      draw_full_screen();
    }
    REGION("Composite") {
      begin_pass(window, composite);
      draw_full_screen();
    }
  }
}
