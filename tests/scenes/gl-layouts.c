// A draw for each way to lay out a block, in a region of its name. Before each, a marker gives llvmpipe's answer for
// every member of its blocks, as "NAME OFFSET ARRAY_STRIDE MATRIX_STRIDE IS_ROW_MAJOR".
//
// Word i of "Counting" is the float i. It is at binding 0, and from word 64 at binding 1, and so on to binding 2.
// The capture settles every layout but these:
//   shared     The driver chooses. `z` is 20 by the rules of std140, and 12 on llvmpipe, which follows those of std430.
//   extension  `before` is 0, and `a` has an element 4, 5, 6, 7. `z` depends on GL_NV_gpu_shader5.
//   limit      `before` is 0. The length of `a` is the driver's, and so is the offset of `z`.
//              The plain uniform `w` has such a length too, and the driver lists w[1] = 5.
// In "described", only a driver with GL_ARB_gpu_shader5 has the uniform `witness`, so `z` is 8.
#include "harness/gl.h"
#include "harness/blocks.h"

#define STD140 "layout(std140, binding = 0) uniform B "

// Each declares a `z`, or says what to read in its place.
static const struct { const char *name, *declarations, *read; } CASES[] = {
    {"functions", "const int N = 2; const ivec2 V = ivec2(3, 1); const float T[] = float[](1., 2.);" STD140
                  "{ vec4 a[max(N, V.x)]; float b[T.length()]; vec2 c[clamp(abs(-7), 1, 3)]; int d[V.yx[1] % 2]; float z; };"},
    {"floats", "const float H = 5; const vec3 U = vec3(.5, 25e-1, 4); const bool ON = H > 4.5 ^^ false;" STD140
               "{ float a[int(H / 2)]; float b[int(ceil(U.y))]; float c[ON ? int(pow(2.0, 2.0)) : 1];"
               "  float d[int(dot(U.xz, vec2(2, 0.5)))]; float e[uint(-1) >> 30]; float z; };"},
    {"aggregates", "struct P { int n; ivec2 v; }; const P Q = P(2, ivec2(1, 3)); const int L[2][2] = {{1, 2}, {3, 4}};"
                   "uniform vec3 plain[3]; const float F[] = {3, 1};" STD140
                   "{ float a[Q.v.y]; float b[L[1][0] + L.length()]; float c[plain.length()]; float d[int(F[0] / 2 * 2)];"
                   "  float z; };"},
    {"rows", "struct D { mat2x3 m; float f; mat3x2 n[2]; }; layout(row_major) uniform;" STD140
             "{ D d[2]; layout(column_major) D e; mat4x2 m; layout(column_major) mat4x2 n; float z; };"},
    {"aligned", "const int BASE = 8; struct S { float f; }; layout(std140, binding = 0, align = 32) uniform B"
                "{ float a; vec2 b[2]; layout(offset = BASE * 20) S s; layout(align = 64) vec3 c; layout(align = 4) float z; };"},
    {"nested", "struct I { vec3 v; float f[2]; }; struct O { float f; I i[2]; bvec2 b; };" STD140
               "{ float a; O o[2][2]; float[2] g[3]; float z; };"},
    {"doubles", STD140 "{ float a; dvec3 b; double c; dmat2x3 m; layout(row_major) dmat2x3 n; dvec2 d[2]; float z; };"},
    {"std430", "struct S { vec2 v; float f; }; layout(std430, binding = 0) readonly buffer B"
               "{ float a[3]; S s[2]; mat2 m; layout(row_major) mat3x2 n; vec3 c[2]; dvec3 d; float z; S rest[]; };"},
    {"instances", "layout(std140, binding = 0) uniform B { vec3 a; float z; } b[3][1];", "b[0][0].z + b[1][0].z + b[2][0].z"},
    {"shared", "layout(shared, binding = 0) uniform B { float a[2]; vec3 b; mat2 m; float z; };"},
    {"required", "#ifdef GL_AMD_conservative_depth\n#define N 2\n#else\n#define N 1\n#endif\n"
                 "#extension GL_AMD_conservative_depth : require\n" STD140 "{ vec4 a[N]; float z; };"},
    {"described", "#ifndef GL_ARB_gpu_shader5\n#define N 1\nconst float witness = 0.0;\n#else\n#define N 2\n"
                  "uniform float witness;\n#endif\n" STD140 "{ vec4 a[N]; float z; };", "z + witness"},
    {"extension", "#if GL_NV_gpu_shader5\n#define N 4\n#else\n#define N 1\n#endif\n" STD140
                  "{ float before; vec4 a[N]; float z; };"},
    {"limit", "uniform float w[gl_MaxDrawBuffers];" STD140 "{ float before; vec4 a[gl_MaxDrawBuffers]; float z; };", "z + w[1]"},
};

static GLuint programs[COUNT(CASES)], counting;

static void setup(void) {
  quad_vertex_array();
  counting = buffer("Counting", GL_UNIFORM_BUFFER, sizeof(Counting), count_up().words);
  for (int i = 0; i < COUNT(CASES); i++) {
    char source[2048];
    snprintf(source, sizeof source, "\n%s\nout vec4 result;\nvoid main() { result = vec4(%s); }\n", CASES[i].declarations,
             CASES[i].read ?: "z");
    programs[i] = program(CASES[i].name, (Stages){QUAD_VERTEX, .fragment = source});
  }
  glUniform1f(glGetUniformLocation(programs[COUNT(CASES) - 1], "w[1]"), 5);
}

static void mark_members(GLuint program, GLenum interface) {
  const GLenum asked[] = {GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE, GL_IS_ROW_MAJOR};
  GLint count, told[COUNT(asked)];
  glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
  for (int index = 0; index < count; index++) {
    char name[64], text[128];
    glGetProgramResourceName(program, interface, index, sizeof name, NULL, name);
    glGetProgramResourceiv(program, interface, index, COUNT(asked), asked, COUNT(told), NULL, told);
    snprintf(text, sizeof text, "%s %d %d %d %d", name, told[0], told[1], told[2], told[3]);
    if (told[0] >= 0) marker(text);
  }
}

static void frame(void) {
  clear_window();
  for (int slot = 0; slot < 3; slot++) {
    glBindBufferRange(GL_UNIFORM_BUFFER, slot, counting, 256 * slot, sizeof(Counting) - 256 * slot);
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, counting);
  for (int i = 0; i < COUNT(CASES); i++) REGION(CASES[i].name) {
    mark_members(programs[i], GL_UNIFORM);
    mark_members(programs[i], GL_BUFFER_VARIABLE);
    draw_quad(programs[i], (Quad){{i % 8 * 8, i / 8 * 8, 8, 8}});
  }
}
