// A frame like a game's, for the benchmark: 400 textured spheres of 2,304 triangles on a floor, with a shadow map and four
// lights, drawn in half floats at 3840 × 2160, and then tone-mapped. -DQUARTER has a quarter of the pixels.
#include "harness/gl.h"

#ifdef QUARTER
enum { LARGE_WIDTH = 1920, LARGE_HEIGHT = 1080 };
#else
enum { LARGE_WIDTH = 3840, LARGE_HEIGHT = 2160 };
#endif
enum { SHADOW_SIZE = 1024, SIDE = 20, AROUND_SPHERE = 48, DOWN_SPHERE = 24, PATTERN_SIZE = 64 };

static const char SPHERE_VERTEX[] = R"(
uniform vec4 sphere;
uniform bool from_light;
out vec3 position, normal, in_light;
out vec2 uv;

void main() {
  uv = vec2(gl_VertexID % 49, gl_VertexID / 49) / vec2(48.0, 24.0);
  vec2 angle = uv * vec2(6.2831853, 3.1415927);
  normal = vec3(cos(angle.x) * sin(angle.y), cos(angle.y), sin(angle.x) * sin(angle.y));
  position = sphere.xyz + normal * vec3(sphere.w, min(sphere.w, 0.7), sphere.w);
  in_light = vec3(position.x + position.y * 0.6, position.z - 11.0 + position.y * 0.3, -position.y * 4.0) / 14.0;
  vec3 eye = position - vec3(0.0, 5.0, -2.0);
  eye.yz = mat2(0.8, -0.6, 0.6, 0.8) * eye.yz;
  gl_Position = from_light ? vec4(in_light, 1.0) : vec4(eye.x, eye.y * 16.0 / 9.0, eye.z - 0.2, eye.z);
}
)";

static const char LIT_FRAGMENT[] = R"(
layout(binding = 0) uniform sampler2D pattern;
layout(binding = 1) uniform sampler2DShadow shadow;
in vec3 position, normal, in_light;
in vec2 uv;
out vec4 result;

void main() {
  vec3 albedo = texture(pattern, uv * 8.0).rgb, n = normalize(normal), view = normalize(vec3(0.0, 5.0, -2.0) - position);
  vec3 colour = albedo * (0.05 + max(n.y, 0.0) * texture(shadow, in_light * 0.5 + vec3(0.5, 0.5, 0.495)));
  for (int light = 0; light < 4; light++) {
    vec3 to_light = vec3(light * 5 - 8, 3.0, light * 3 + 2) - position, direction = normalize(to_light);
    float shine = pow(max(dot(n, normalize(direction + view)), 0.0), 40.0);
    colour += (albedo * max(dot(n, direction), 0.0) + shine) * 4.0 / dot(to_light, to_light);
  }
  result = vec4(colour, 1.0);
}
)";

static const char TONE_FRAGMENT[] = R"(
uniform sampler2D picture;
in vec2 uv;
out vec4 result;

void main() {
  vec3 light = texture(picture, uv).rgb;
  result = vec4(pow(light / (1.0 + light), vec3(1.0 / 2.2)), 1.0);
}
)";

static GLuint caster, lit, tone, spheres, quad, pattern, shadow, light, shadow_target, light_target, toned_target;

static void make_spheres(void) {
  static GLushort indices[DOWN_SPHERE][AROUND_SPHERE][6];
  for (int row = 0; row < DOWN_SPHERE; row++) {
    for (int column = 0; column < AROUND_SPHERE; column++) {
      GLushort first = row * (AROUND_SPHERE + 1) + column, below = first + AROUND_SPHERE + 1;
      memcpy(indices[row][column], (GLushort[]){first, below, first + 1, first + 1, below, below + 1}, sizeof **indices);
    }
  }
  spheres = vertex_array("Sphere");
  buffer("Indices", GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices);
}

static void make_pattern(void) {
  static GLubyte texels[PATTERN_SIZE][PATTERN_SIZE][4];
  for (int y = 0; y < PATTERN_SIZE; y++)
    for (int x = 0; x < PATTERN_SIZE; x++) memcpy(texels[y][x], (GLubyte[]){x * 4, y * 4, (x ^ y) & 8 ? 220 : 60, 255}, 4);
  pattern = texture("Pattern", GL_RGBA8, PATTERN_SIZE, PATTERN_SIZE, 7);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, PATTERN_SIZE, PATTERN_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
}

static void setup(void) {
  caster = program("Caster", (Stages){SPHERE_VERTEX});
  glUniform1i(glGetUniformLocation(caster, "from_light"), 1);
  lit = program("Lit", (Stages){SPHERE_VERTEX, .fragment = LIT_FRAGMENT});
  tone = program("Tone", (Stages){QUAD_VERTEX, .fragment = TONE_FRAGMENT});
  quad = quad_vertex_array();
  make_spheres();
  make_pattern();
  shadow = texture("Shadow", GL_DEPTH_COMPONENT32F, SHADOW_SIZE, SHADOW_SIZE, 1);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  shadow_target = framebuffer("Shadow target", 0, 0, shadow);
  light = texture("Light", GL_RGBA16F, LARGE_WIDTH, LARGE_HEIGHT, 1);
  light_target = framebuffer("Light target", light, 0, texture("Depth", GL_DEPTH_COMPONENT32F, LARGE_WIDTH, LARGE_HEIGHT, 1));
  toned_target = framebuffer("Toned target", texture("Toned", GL_RGBA8, LARGE_WIDTH, LARGE_HEIGHT, 1), 0, 0);
}

static void draw_spheres(GLuint program, GLuint target, int width, int height) {
  glBindFramebuffer(GL_FRAMEBUFFER, target);
  glViewport(0, 0, width, height);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glUseProgram(program);
  GLint sphere = glGetUniformLocation(program, "sphere");
  for (int index = 0; index <= SIDE * SIDE; index++) {
    if (index < SIDE * SIDE) glUniform4f(sphere, index % SIDE - 9.5f, 0.4f, index / SIDE + 1, 0.4f);
    else glUniform4f(sphere, 0, -0.7f, 11, 40);
    glDrawElements(GL_TRIANGLES, DOWN_SPHERE * AROUND_SPHERE * 6, GL_UNSIGNED_SHORT, NULL);
  }
}

static void frame(void) {
  glBindVertexArray(spheres);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  REGION("Shadow") draw_spheres(caster, shadow_target, SHADOW_SIZE, SHADOW_SIZE);
  glBindTextures(0, 2, (GLuint[]){pattern, shadow});
  REGION("Light") draw_spheres(lit, light_target, LARGE_WIDTH, LARGE_HEIGHT);
  glDisable(GL_DEPTH_TEST);
  glDisable(GL_CULL_FACE);
  REGION("Tone") {
    glBindFramebuffer(GL_FRAMEBUFFER, toned_target);
    glBindVertexArray(quad);
    glBindTextureUnit(0, light);
    draw_quad(tone, (Quad){{0, 0, 64, 64}, RED});
  }
  glBlitNamedFramebuffer(toned_target, 0, 0, 0, LARGE_WIDTH, LARGE_HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}
