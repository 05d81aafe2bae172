// Programs whose code, uniforms and bindings change. Each draw is in a region of its name and fills one 8 x 8 cell, and
// the scene fails unless llvmpipe draws that cell green.
//
//   first        "Reused" had the source marked FIRST when this program was linked: colour = 0, 1, 0, 1.
//   second       The same object, compiled as SECOND: green = 1. It was given THIRD before the link, but not compiled.
//   two objects  "Library" and "Main" are both fragment shaders. Each declares `both` = 3 and the block Common, with
//                common_value = 0. lightColour = 0, 1, 0, 1 and `picture` are Library's, and colour = 1, 1, 1, 1 is Main's.
//   refused      GL refuses calls of the wrong type, size or count, so plain = 1 and pair = 2, 3. run = 4, 5, 6, and a
//                fourth value does not reach after = 7. wide = rows (1, 2), (3, 4), (5, 6), in doubles. flag = true.
//   before, after  The frame links this program again between them. Before, it is OLD with was = 8 at location 3. After,
//                it is NEW with now = 9, which its source gives it.
//   spirv        From SPIR-V with no names. The frame moves its sampler from unit 5 to unit 7, "Green"; the second of
//                its array of samplers from unit 2 to unit 6, "Also green"; and its block from binding 0 to binding 4,
//                whose one value is 64. The plain uniforms are 2.5, and the array 1, 2.
//   pipeline     Two separable programs. The fragment program has level = 0.25, and chooses the subroutine of index 2.
//   feedback     Records `near` and, after a gap of two components, `middle` in buffer 0, and `far` in buffer 1. Its
//                output `result` is bound to target 0.
//
// Word i of "Counting" is the float i.
#include "harness/gl.h"
#include "harness/blocks.h"

#define VERSION "#version 450 core\n"
#define VERDICT(condition) "out vec4 result; void main() { result = (" condition ") ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }"
#define COVER "gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);"

static const char VERTEX[] = VERSION "out gl_PerVertex { vec4 gl_Position; }; void main() { " COVER " }";

static const char SPIRV_FRAGMENT[] = VERSION R"(
layout(location = 4) uniform float level;
layout(location = 10) uniform float pair[2];
layout(location = 7, binding = 5) uniform sampler2D moved;
layout(location = 8, binding = 1) uniform sampler2D both[2];
layout(std140, binding = 0) uniform Block { float word; };
layout(location = 0)
)" VERDICT("texture(moved, vec2(0)).g + texture(both[0], vec2(0)).r + texture(both[1], vec2(0)).g == 3.0"
           "&& level == 2.5 && pair[1] == 2.0 && word == 64.0");

static const char SUBROUTINES[] = VERSION R"(
uniform float level;
subroutine float Choice();
layout(index = 1) subroutine(Choice) float none() { return 0.0; }
layout(index = 2) subroutine(Choice) float some() { return level; }
subroutine uniform Choice choose;
)" VERDICT("choose() == 0.25");

static GLuint vertex, first, second, two_objects, refused, relinked, relinked_shader, spirv, pipeline, recording;
static GLuint counting, recorded[2];

static void set_source(GLuint shader, const char *source) { glShaderSource(shader, 1, &source, NULL); }

static GLuint compile(GLuint shader, const char *source) {
  char log[4096] = "";
  set_source(shader, source);
  glCompileShader(shader);
  glGetShaderInfoLog(shader, sizeof log, NULL, log);
  fputs(log, stderr);
  return shader;
}

static GLuint fragment(const char *name, const char *source) {
  GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
  glObjectLabel(GL_SHADER, shader, -1, name);
  return compile(shader, source);
}

static GLuint from_spirv(GLenum stage, const char *extension, const char *source) {
  static char command[128], code[8192];
  snprintf(command, sizeof command, "glslangValidator -G -g0 --quiet --stdin -S %s -o shader.spv", extension);
  FILE *compiler = popen(command, "w");
  fputs(source, compiler);
  REQUIRE(pclose(compiler) == 0);
  FILE *file = fopen("shader.spv", "rb");
  size_t size = fread(code, 1, sizeof code, file);
  fclose(file);
  GLuint shader = glCreateShader(stage);
  glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, code, size);
  glSpecializeShader(shader, "main", 0, NULL, NULL);
  return shader;
}

static GLuint link_program(GLuint program) {
  GLint linked;
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  REQUIRE(linked);
  glUseProgram(program);
  return program;
}

// The shaders end with a 0.
static GLuint attached(const GLuint *shaders) {
  GLuint program = glCreateProgram();
  while (*shaders) glAttachShader(program, *shaders++);
  return program;
}
#define LINK(...) link_program(attached((GLuint[]){__VA_ARGS__, 0}))

static void texel(const char *name, int unit, uint32_t colour) {
  glActiveTexture(GL_TEXTURE0 + unit);
  texture(name, GL_RGBA8, 1, 1, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &colour);
}

static void setup(void) {
  vertex_array("Empty");
  counting = buffer("Counting", GL_UNIFORM_BUFFER, sizeof(Counting), count_up().words);
  for (int slot = 0; slot < 2; slot++) recorded[slot] = buffer("Recorded", GL_ARRAY_BUFFER, 256, NULL);
  const uint32_t red = 0xff0000ff, green = 0xff00ff00;
  texel("White", 0, 0xffffffff);
  texel("First red", 1, red);
  texel("Second red", 2, red);
  texel("Red", 5, red);
  texel("Also green", 6, green);
  texel("Green", 7, green);
  vertex = compile(glCreateShader(GL_VERTEX_SHADER), VERTEX);

  GLuint reused = fragment("Reused", VERSION "uniform vec4 colour; // FIRST\n" VERDICT("colour.g == 1.0"));
  first = LINK(vertex, reused);
  glUniform4f(glGetUniformLocation(first, "colour"), 0, 1, 0, 1);
  compile(reused, VERSION "uniform float green; // SECOND\n" VERDICT("green == 1.0"));
  set_source(reused, VERSION "uniform int never; // THIRD\n" VERDICT("never == 1"));
  second = LINK(vertex, reused);
  glDetachShader(second, reused);
  glUniform1f(glGetUniformLocation(second, "green"), 1);

#define IN_BOTH VERSION "uniform float both; layout(std140, binding = 0) uniform Common { float common_value; };\n"
  GLuint library = fragment("Library", IN_BOTH "uniform vec4 lightColour; uniform sampler2D picture; // LIBRARY\n"
                                       "vec4 shade() { return lightColour * texture(picture, vec2(0)) * both; }");
  GLuint caller = fragment("Main", IN_BOTH "uniform vec4 colour; vec4 shade(); // MAIN\n"
                                   VERDICT("(shade() * colour).g + common_value == both"));
  two_objects = LINK(vertex, library, caller);
  glUniform1f(glGetUniformLocation(two_objects, "both"), 3);
  glUniform4f(glGetUniformLocation(two_objects, "lightColour"), 0, 1, 0, 1);
  glUniform4f(glGetUniformLocation(two_objects, "colour"), 1, 1, 1, 1);

  refused = LINK(vertex, fragment("Refused", VERSION R"(
layout(location = 0) uniform float plain;
layout(location = 1) uniform vec2 pair;
layout(location = 2) uniform float run[3];
layout(location = 5) uniform float after;
layout(location = 6) uniform dmat2x3 wide;
layout(location = 20) uniform bool flag;
)" VERDICT("plain == 1.0 && pair == vec2(2, 3) && run[2] == 6.0 && after == 7.0 && wide[1][0] == 2.0 && flag")));
  glUniform1f(0, 1);
  glUniform2f(1, 2, 3);
  glUniform1f(5, 7);

  relinked_shader = fragment("Relinked", VERSION "layout(location = 3) uniform float was; // OLD\n" VERDICT("was == 8.0"));
  relinked = LINK(vertex, relinked_shader);

  spirv = LINK(from_spirv(GL_VERTEX_SHADER, "vert", VERTEX), from_spirv(GL_FRAGMENT_SHADER, "frag", SPIRV_FRAGMENT));
  glUniform1f(4, 2.5);

  GLuint stages[] = {glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &(const char *){VERTEX}),
                     glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &(const char *){SUBROUTINES})};
  glProgramUniform1f(stages[1], glGetUniformLocation(stages[1], "level"), 0.25);
  glGenProgramPipelines(1, &pipeline);
  glBindProgramPipeline(pipeline);
  glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, stages[0]);
  glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, stages[1]);

  GLuint recorder = compile(glCreateShader(GL_VERTEX_SHADER),
                            VERSION "out float near, middle, far; void main() { near = middle = far = 1.0; " COVER " }");
  recording = attached((GLuint[]){recorder, fragment("Plain", VERSION VERDICT("true")), 0});
  const char *varyings[] = {"near", "gl_SkipComponents2", "middle", "gl_NextBuffer", "far"};
  glTransformFeedbackVaryings(recording, COUNT(varyings), varyings, GL_INTERLEAVED_ATTRIBS);
  link_program(recording);
  // It is not linked again, so this has no effect.
  glTransformFeedbackVaryings(recording, 1, varyings, GL_SEPARATE_ATTRIBS);
  REQUIRE(glGetError() == GL_NO_ERROR);
}

static void draw(const char *name) {
  static int cell;
  const int x = cell % 8 * 8, y = cell / 8 * 8;
  cell++;
  glViewport(x, y, 8, 8);
  REGION(name) glDrawArrays(GL_TRIANGLES, 0, 3);
  uint32_t pixel;
  glReadPixels(x + 4, y + 4, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
  if (pixel != 0xff00ff00) fprintf(stderr, "%s is %08x\n", name, pixel);
  REQUIRE(pixel == 0xff00ff00);
}

#define REFUSED(call) (call, REQUIRE(glGetError() == GL_INVALID_OPERATION))

static void frame(void) {
  clear_window();
  glBindBufferRange(GL_UNIFORM_BUFFER, 0, counting, 0, 256);
  glBindBufferRange(GL_UNIFORM_BUFFER, 4, counting, 256, 256);
  glUseProgram(first);
  draw("first");
  glUseProgram(second);
  draw("second");
  glUseProgram(two_objects);
  draw("two objects");

  glUseProgram(refused);
  REFUSED(glUniform1i(0, 50));
  REFUSED(glUniform1fv(0, 2, (float[]){50, 51}));
  REFUSED(glUniform3f(1, 50, 51, 52));
  glUniform1fv(2, 4, (float[]){4, 5, 6, 50});
  glUniformMatrix2x3dv(6, 1, GL_TRUE, (double[]){1, 2, 3, 4, 5, 6});
  glUniform1f(20, 0.5);
  draw("refused");

  glUseProgram(relinked);
  glUniform1f(3, 8);
  draw("before");
  compile(relinked_shader, VERSION "layout(location = 3) uniform float now = 9.0; // NEW\n" VERDICT("now == 9.0"));
  glLinkProgram(relinked);
  draw("after");

  glUseProgram(spirv);
  glUniform1i(7, 7);
  glUniform1i(9, 6);
  glUniform1fv(10, 2, (float[]){1, 2});
  glUniformBlockBinding(spirv, 0, 4);
  draw("spirv");

  glUseProgram(0);
  glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, (GLuint[]){2});
  draw("pipeline");

  glUseProgram(recording);
  for (int slot = 0; slot < 2; slot++) glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, slot, recorded[slot]);
  AROUND(glBeginTransformFeedback(GL_TRIANGLES), glEndTransformFeedback()) draw("feedback");
}
