// GLSL's statements, types and built-in functions. Each trial covers 2 x 2 pixels, or is a group of 4 invocations, and
// puts rows of floats in its own 4,096 bytes of `Results`: 64 rows for each of the four.
#include "harness/gl.h"

static const char PROLOGUE[] = R"(
layout(std430, binding = 2) buffer Results { vec4 results[]; };
int row = 0;
void put(vec4 v) { results[n * 64 + row++] = v; }
void put(vec3 v) { put(vec4(v, 0)); }
void put(vec2 v) { put(vec4(v, 0, 0)); }
void put(float v) { put(vec4(v)); }
)";

static const char FLOW[] = R"(
int calls = 0;
bool counted(bool truth) { calls++; return truth; }
int early(int limit) { for (int i = 0;; i++) for (int j = 0; j < 3; ++j) if (i * j > limit) return 10 * i + j; }
void swap(inout float a, inout float b) { float kept = a; a = b; b = kept; }
void split(in float x, out int whole, out vec2 rest) { whole = int(x); rest = vec2(fract(x), x *= 2); }
float which(float x) { return 1; }
float which(int x) { return 2; }
float which(double x, float y) { return 3; }
float which(float x, float y) { return 4; }
float max(float a, float b, float c) { return a > b && a > c ? a : b > c ? b : c; }
void main() {
  int total = 0;
  for (int i = 0, j = 9; i < j; i++, j -= n) { if (i == 2) continue; if (i > 5) break; total += i * j; }
  do total++; while (total % 4 != 0);
  while (bool more = total < 60) total += 7;
  put(total);
  for (int i = 0; i < 3; i++) {
    switch (n + i) {
      case 0: total = 1;
      case 1: int late; late = 2; total += late; break;
      default: total *= 3;
      case 4: late = 5; total -= late; continue;
      case 2: case 3: if (i == 1) break; total = 100;
    }
    total += 1000;
  }
  put(total);
  bvec2 truths = bvec2(n > 1 && counted(n == 3), n == 0 || counted(false));
  put(vec4(truths, n % 2 == 0 ? calls++ : (calls += 10, 0.5), calls));
  if (n == 0) put(5); else if (n == 1) { float n2 = 6; put(n2); } else if (true) put(early(n * 3)); else put(8);
  vec4 v = vec4(1, 2, 3, 4);
  swap(v.x, v[n]);
  float whole;
  split(n * 1.25, whole, v.wy);
  put(v + whole);
  put(vec4(which(n), which(uint(n)), which(n, n), which(1.0lf, 2)) + max(1, n, 2.5));
  int x = n; { int x = x + 1; x <<= 2; put(x--); put(--x); } put(x);
})";

static const char AGGREGATES[] = R"(
struct Inner { vec2 at; int counts[2]; };
struct Outer { Inner parts[2]; mat2 turn; };
const int SIZE = int(length(vec2(3, 4))) - 2;
const vec2 TABLE[] = {{1, 2}, {3, 4}, vec2(5), {7, 8},};
uniform float steps[SIZE] = float[](0.5, 1.5, 2.5);
uniform Inner given = Inner(vec2(6, 7), int[](8, 9));
uniform bool is_on = true;
float[2] pair(float a[SIZE]) { a[0] += 1; return float[](a[0], a[n % SIZE]); }
void main() {
  Outer o = {{given, {vec2(n), {n, 2 * n}}}, mat2(1, 2, 3, 4)}, copy = o;
  o.parts[n & 1].counts[n >> 1] = 50;
  o.turn[n & 1][n >> 1] *= -1;
  put(vec4(o.parts[0].counts[0], o.parts[0].counts[1], o.parts[1].counts[0], o.parts[1].counts[1]));
  put(vec4(o.turn));
  put(vec4(o == copy, o.parts[0] == given, is_on, TABLE.length() + o.turn.length()));
  float grid[2][3] = float[][](steps, float[](n, 5, 6));
  grid[n / 2][n % 3] += 10;
  put(vec4(pair(grid[1])[n & 1], grid[0][0], grid[1][2], grid[n & 1].length()));
  vec4 v = vec4(TABLE[n], TABLE[3 - n].yx);
  v.wzx.yz -= v.xy;
  v.zyw[n % 3] = steps[n % 3];
  put(v.abgr.stpq);
  mat3x2 wide = mat3x2(v, n, 1);
  mat4 square = mat4(wide);
  square *= mat4(2) + 1;
  square[n].yz = wide * v.xyz;
  for (int i = 0; i < 4; i++) put(square[i]);
  put(v.xy * (wide / 2 - matrixCompMult(wide, wide)));
  put(inverse(mat3(square) + mat3(30))[n % 3] * determinant(transpose(wide) * wide + mat3(1)));
})";

static const char NUMBERS[] = R"(
void main() {
  dvec2 fine = dvec2(1, n + 1) / 3 + 1e-12lf;
  put(vec2((fine - vec2(fine)) * 1e8));
  put(vec4(sqrt(fine.y), floor(fine.y * 7), (dmat2(fine, 1, 2) * fine).x, unpackDouble2x32(fine.y).y >> 12));
  uint64_t large = 0x123456789abcdeful * uint64_t(n + 3) >> 7;
  int64_t negative = -int64_t(large) / 1000;
  put(vec4(unpackUint2x32(large) & 0xfffu, int(negative >> 40), negative < 0l));
  vec2 whole; ivec2 exponent;
  put(vec4(modf(vec2(n * 1.75, -2.5), whole), frexp(vec2(n + 5, 0.1), exponent)));
  put(vec4(whole, exponent));
  uvec2 carry, borrow, high, low; int signed_high, signed_low;
  put(vec4(uaddCarry(uvec2(0xfffffffeu, 1), uvec2(n), carry) & 255u, usubBorrow(uvec2(1, 9), uvec2(n), borrow) & 255u));
  umulExtended(uvec2(0x80000001u, 3), uvec2(n), high, low);
  imulExtended(-0x40000001, n * 5, signed_high, signed_low);
  put(vec4(carry, borrow));
  put(vec4(high.x, low.x & 255u, signed_high, signed_low >> 24));
  put(vec4(017 + 0x1F, 1e2 + .5f + 5., isnan(intBitsToFloat(0x7f800000 + n)), isinf(uintBitsToFloat(0x7f800000u + n))));
})";

static const char BLOCKS[] = R"(
struct Item { vec3 a; float b; mat2x3 m; };
layout(std140, binding = 0) uniform Plain { float f[2]; Item items[2]; layout(row_major) mat3x2 rows; bool truth; };
layout(std140, binding = 1, row_major) uniform Several { layout(offset = 32) Item item; } several[2];
layout(std430, binding = 3) readonly buffer Open { vec2 head; layout(align = 32) float f[3]; vec3 tail[]; } open;
uniform int one = 1;
void main() {
  Item chosen = items[n & 1];
  put(vec4(chosen.a, chosen.b + f[n >> 1]));
  put(chosen.m[1] + items[1].m[n & 1].zxy);
  put(vec4(rows[n % 3], rows[2][n & 1], truth));
  put(several[0].item.m * vec2(1, n) + several[one].item.m[n & 1]);
  put(vec4(open.tail[n], open.tail.length() + open.f[n % 3]));
})";

static const char TEXTURES[] = R"(
struct Material { float gain; sampler2D map; };
uniform Material materials[2];
layout(binding = 0) uniform sampler2D flat_maps[2];
layout(binding = 2) uniform sampler2DArray layers;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform sampler1DArray strips;
layout(binding = 6) uniform sampler2DShadow depths;
layout(binding = 7) uniform sampler2DRect rectangle;
in vec2 uv;
vec4 look(Material material, vec2 at) { return texture(material.map, at) * (material.gain + 1); }
void main() {
  vec2 at = uv * 0.5 + 0.03;
  put(look(materials[0], at) + look(materials[1], at) * 0.5);
  for (int i = 0; i < 2; i++) put(texture(flat_maps[i], at, -1));
  put(textureLodOffset(flat_maps[0], at, 0, ivec2(1, 2)));
  put(textureProj(flat_maps[0], vec4(at, 9, 2)) + textureProjLod(flat_maps[0], vec3(at, 2), 2));
  put(textureGrad(flat_maps[0], at, vec2(0.5, 0), vec2(0, 0.5)));
  put(texelFetchOffset(flat_maps[0], ivec2(n, 1), 0, ivec2(2, 1)) + texelFetch(strips, ivec2(n, 1), 1));
  put(textureGather(flat_maps[0], at, 2));
  put(textureGatherOffsets(flat_maps[0], at, ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 2), ivec2(3))));
  put(texture(layers, vec3(at, n)) + texture(strips, vec2(at.x, n)));
  put(textureLod(cube, vec3(at - 0.2, 1).yzx, 0) + textureLod(volume, vec3(at, 0.4), 0));
  put(vec4(texture(depths, vec3(at, 0.4)), textureProj(depths, vec4(at, 0.3, 0.5)), textureQueryLod(flat_maps[0], at)));
  put(textureGather(depths, at, 0.45));
  put(texture(rectangle, at * 8));
  put(vec4(textureSize(layers, 1), textureQueryLevels(volume)));
  put(vec4(textureSize(strips, 0), textureSize(cube, 2) + textureSize(rectangle)));
})";

static const char FRAGMENTS[] = R"(
subroutine float Shape(float x, out float twice);
layout(index = 1) subroutine(Shape) float square(float x, out float twice) { twice = 2 * x; return x * x; }
layout(index = 0) subroutine(Shape) float negate(float x, out float twice) { twice = -2 * x; return -x; }
subroutine uniform Shape shapes[2];
uniform int one = 1;
in vec2 uv;
void main() {
  put(gl_FragCoord);
  put(vec4(gl_DepthRange.near, gl_DepthRange.diff, gl_FrontFacing, gl_PrimitiveID >= 0));
  put(vec4(dFdxFine(uv.x * uv.y), dFdyFine(uv.y), fwidth(uv)));
  put(vec4(interpolateAtOffset(uv, vec2(0.25, -0.125)), interpolateAtCentroid(uv).yx));
  float twice;
  put(vec2(shapes[0](float(n), twice), shapes[one](n + 1.0, twice)) + twice);
  if (n == 2) discard;
  put(1);
})";

static const char ORIGIN[] = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;";

static const char WORKGROUP[] = R"(
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, offset = 4) uniform atomic_uint first;
layout(binding = 0) uniform atomic_uint pair[2];
layout(r32i, binding = 0) uniform iimage2D cells;
shared struct { int most; uint bits; vec3 each[gl_WorkGroupSize.x * 2]; } common_data;
void main() {
  if (n == 0) { common_data.most = -9; common_data.bits = 0u; }
  common_data.each[n] = vec3(gl_LocalInvocationID + gl_NumWorkGroups);
  imageStore(cells, ivec2(n, 1), ivec4(n - 5));
  barrier();
  atomicMax(common_data.most, n - 6);
  atomicXor(common_data.bits, 3u << n);
  atomicCounterIncrement(first);
  atomicCounterDecrement(pair[1]);
  put(vec2(imageAtomicCompSwap(cells, ivec2(n, 1), -4, 70), imageAtomicMin(cells, ivec2(n, 1), -3)));
  memoryBarrier();
  barrier();
  put(vec4(common_data.each[3 - n], common_data.most));
  put(vec4(common_data.bits, atomicCounter(first), atomicCounter(pair[0]), atomicCounter(pair[1])));
  put(vec3(imageLoad(cells, ivec2(3 - n, 1)).x, imageSize(cells)));
})";

// A block, a structure and a matrix pass through all five stages.
static const Stages STAGES = {
  .vertex = R"(
    out Data { vec2 corner; flat int ids[2]; };
    void main() { corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2; for (int i = 0; i < 2; i++) ids[i] = i + 7; })",
  .control = R"(
    layout(vertices = 3) out;
    in Data { vec2 corner; flat int ids[2]; } data[];
    out vec2 corners[];
    patch out float sum;
    void main() {
      corners[gl_InvocationID] = data[gl_InvocationID].corner;
      gl_out[gl_InvocationID].gl_Position = vec4(gl_PatchVerticesIn);
      gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 1;
      barrier();
      if (gl_InvocationID == 1) sum = corners[2].y + data[0].ids[gl_InvocationID] + gl_out.length();
    })",
  .evaluation = R"(
    layout(triangles, equal_spacing, ccw) in;
    in vec2 corners[];
    patch in float sum;
    out float sums;
    void main() {
      vec2 corner = mat3x2(corners[0], corners[1], corners[2]) * gl_TessCoord;
      gl_Position = vec4(corner * 2 - 1, 0, 1);
      sums = sum + gl_in[1].gl_Position.x + gl_TessLevelOuter[2];
    })",
  .geometry = R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    in float sums[];
    struct Extra { mat2 turn; float sum; };
    out Extra extra;
    float total(float all[3]) { return all[0] + all[1] + all[2]; }
    void main() {
      for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position;
        extra = Extra(mat2(gl_Position.xy, 3, 4), total(sums));
        EmitVertex();
      }
    })",
  .fragment = R"(
    struct Extra { mat2 turn; float sum; };
    in Extra extra;
    void main() { put(vec4(extra.turn[n & 1], extra.turn[1].y, extra.sum)); })",
};

static const char COVER[] = R"(
out vec2 uv;
void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2; gl_Position = vec4(uv * 2 - 1, 0.5, 1); })";

enum { TRIALS = 9, TRIAL_BYTES = 4096 };
static GLuint programs[TRIALS], results, counters;

// `lane` becomes `n`, which says which of the four an invocation is.
static char *joined(const char *first, const char *lane, const char *body) {
  char *source = malloc(16384);
  sprintf(source, "\n#extension GL_ARB_gpu_shader_int64 : enable\n%s\n#define n %s%s%s", first, lane, PROLOGUE, body);
  return source;
}

static char *fragment(const char *first, const char *body) {
  return joined(first, "(int(gl_FragCoord.x) % 2 + int(gl_FragCoord.y) % 2 * 2)", body);
}

// Every texel of every mip differs.
static void numbered_texture(int unit, GLenum target, GLenum format, int height, int depth, int mips) {
  GLuint id;
  glCreateTextures(target, 1, &id);
  bool is_solid = depth > 1 && target != GL_TEXTURE_CUBE_MAP, is_depth = format == GL_DEPTH_COMPONENT32F;
  if (is_solid) glTextureStorage3D(id, mips, format, 8, height, depth);
  else glTextureStorage2D(id, mips, format, 8, height);
  for (int mip = 0; mip < mips; mip++) {
    float texels[8 * 8 * 8 * 4];
    for (int i = 0; i < COUNT(texels); i++) texels[i] = is_depth ? i * 7 % 16 / 16.f : unit + mip * 3 + i * 37 % 101 / 8.f;
    int rows = target == GL_TEXTURE_1D_ARRAY ? height : height >> mip, slices = target == GL_TEXTURE_3D ? depth >> mip : depth;
    GLenum channels = is_depth ? GL_DEPTH_COMPONENT : GL_RGBA;
    if (depth > 1) glTextureSubImage3D(id, mip, 0, 0, 0, 8 >> mip, rows, slices, channels, GL_FLOAT, texels);
    else glTextureSubImage2D(id, mip, 0, 0, 8 >> mip, rows, channels, GL_FLOAT, texels);
  }
  glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, mips > 1 ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
  glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  if (is_depth) glTextureParameteri(id, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glBindTextureUnit(unit, id);
}

static void setup(void) {
  const char *const BODIES[] = {FLOW, AGGREGATES, NUMBERS, BLOCKS, TEXTURES, FRAGMENTS};
  for (int i = 0; i < COUNT(BODIES); i++) programs[i] = program("Trial", (Stages){COVER, .fragment = fragment("", BODIES[i])});
  programs[6] = program("Origin", (Stages){COVER, .fragment = fragment(ORIGIN, "void main() { put(gl_FragCoord); }")});
  Stages stages = STAGES;
  stages.fragment = fragment("", STAGES.fragment);
  programs[7] = program("Stages", stages);
  programs[8] = program("Workgroup", (Stages){.compute = joined("", "int(gl_LocalInvocationIndex)", WORKGROUP)});
  glProgramUniform1i(programs[4], glGetUniformLocation(programs[4], "materials[1].map"), 1);

  static const char ZEROS[TRIALS * TRIAL_BYTES];
  float numbers[192];
  for (int i = 0; i < COUNT(numbers); i++) numbers[i] = i;
  results = buffer("Results", GL_SHADER_STORAGE_BUFFER, sizeof ZEROS, ZEROS);
  counters = buffer("Counters", GL_ATOMIC_COUNTER_BUFFER, 16, (uint32_t[]){10, 20, 30, 40});
  GLuint source = buffer("Numbers", GL_UNIFORM_BUFFER, sizeof numbers, numbers);
  for (int i = 0; i < 3; i++) glBindBufferRange(GL_UNIFORM_BUFFER, i, source, 256 * i, 256);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 3, source, 0, 208);
  glBindImageTexture(0, texture("Cells", GL_R32I, 4, 2, 1), 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32I);
  numbered_texture(0, GL_TEXTURE_2D, GL_RGBA32F, 8, 1, 4);
  numbered_texture(1, GL_TEXTURE_2D, GL_RGBA32F, 8, 1, 4);
  numbered_texture(2, GL_TEXTURE_2D_ARRAY, GL_RGBA32F, 8, 3, 2);
  numbered_texture(3, GL_TEXTURE_CUBE_MAP, GL_RGBA32F, 8, 6, 3);
  numbered_texture(4, GL_TEXTURE_3D, GL_RGBA32F, 8, 4, 3);
  numbered_texture(5, GL_TEXTURE_1D_ARRAY, GL_RGBA32F, 3, 1, 2);
  numbered_texture(6, GL_TEXTURE_2D, GL_DEPTH_COMPONENT32F, 8, 1, 1);
  numbered_texture(7, GL_TEXTURE_RECTANGLE, GL_RGBA32F, 8, 1, 1);
  vertex_array("Empty");
}

static void frame(void) {
  clear_window();
  glViewport(4, 8, 2, 2);
  glDepthRange(0.25, 0.75);
  glColorMask(0, 0, 0, 0);
  glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, counters);
  for (int i = 0; i < TRIALS; i++) {
    glUseProgram(programs[i]);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, results, i * TRIAL_BYTES, TRIAL_BYTES);
    if (i == 5) glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, (GLuint[]){1, 0});
    if (i == 8) glDispatchCompute(1, 1, 1);
    else glDrawArrays(i == 7 ? GL_PATCHES : GL_TRIANGLES, 0, 3);
  }
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}
