// Each trial relies on one part of the API to draw its cell of 8 x 8 pixels green. Most then spoil what they relied on,
// so a replay that does not restore it shows red in its next run.
#include "harness/gl.h"

#define ONE(type, ...) (&(type){__VA_ARGS__})
static const uint32_t GREEN_TEXEL = 0xff00ff00, RED_TEXEL = 0xff0000ff;

// A trial runs once before the frame, to make its objects, and once in it.
static bool in_frame;
#define OBJECTS(...) static GLuint __VA_ARGS__; if (!in_frame)

static GLuint flat, picture, quad;
static Rect cell;

static GLuint painting(const char *fragment) { return program("Trial", (Stages){QUAD_VERTEX, .fragment = fragment}); }
static void paint(GLuint program, Colour colour) { if (in_frame) draw_quad(program, (Quad){cell, colour}); }
static void show(GLuint texture) { glBindTexture(GL_TEXTURE_2D, texture); paint(picture, RED); }
static GLint at(GLuint program, const char *name) { return glGetUniformLocation(program, name); }

static void put(GLuint texture, int mip, uint32_t texel) {
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexSubImage2D(GL_TEXTURE_2D, mip, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
}

static GLuint dot(uint32_t texel) {
  GLuint id = texture("Dot", GL_RGBA8, 1, 1, 1);
  put(id, 0, texel);
  return id;
}

static GLuint mutable_texture(GLenum internal, GLenum format, const void *texel) {
  GLuint id;
  glGenTextures(1, &id);
  glBindTexture(GL_TEXTURE_2D, id);
  glTexImage2D(GL_TEXTURE_2D, 0, internal, 1, 1, 0, format, GL_UNSIGNED_BYTE, texel);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  return id;
}

static const char BLOCK_FRAGMENT[] = R"(
layout(std140) uniform Block { vec4 stored; };
out vec4 result;
void main() { result = stored; })";

// ---- Programs ----

static void uniforms(void) {
  OBJECTS(id) {
    id = painting(R"(
      struct Part { mat2x3 matrix; bool is_on; };
      uniform Part parts[2];
      uniform uint steps[3];
      out vec4 result;
      void main() { result = vec4(parts[1].is_on ? parts[1].matrix[1] * float(steps[1] + steps[2]) : vec3(1), 1); })");
    glUniform1i(at(id, "parts[1].is_on"), 1);
    glUniformMatrix2x3fv(at(id, "parts[1].matrix"), 1, GL_FALSE, (float[]){1, 1, 1, 0, 0.25, 0});
    glUniform1ui(at(id, "steps[2]"), 1);
    return;
  }
  glProgramUniform1uiv(id, at(id, "steps"), 2, (GLuint[]){0, 3});
  paint(id, RED);
  glUniform1i(at(id, "parts[1].is_on"), 0);
}

static void block_binding(void) {
  OBJECTS(id, colours) {
    id = painting(BLOCK_FRAGMENT);
    glUniformBlockBinding(id, 0, 3);
    colours = buffer("Colours", GL_UNIFORM_BUFFER, 272, (Colour[17]){RED, [16] = GREEN});
    glBindBufferRange(GL_UNIFORM_BUFFER, 3, colours, 256, 16);
    return;
  }
  paint(id, RED);
  glUniformBlockBinding(id, 0, 4);
  glBindBufferBase(GL_UNIFORM_BUFFER, 3, colours);
}

static void relink(void) {
  OBJECTS(id) {
    id = painting(FLAT_FRAGMENT);
    return;
  }
  glLinkProgram(id);
  paint(id, GREEN);
}

static void pipeline(void) {
  OBJECTS(id, vertex, green, red) {
#ifdef GLES
#define STAGE(stage, text) glCreateShaderProgramv(stage, 1, ONE(const char *, "#version 320 es\nprecision highp float;" text))
#else
#define STAGE(stage, text) glCreateShaderProgramv(stage, 1, ONE(const char *, "#version 450\n" text))
#endif
    vertex = STAGE(GL_VERTEX_SHADER, "layout(location = 0) in vec2 corner; uniform vec4 rect; void main() {"
      "vec2 pixel = rect.xy + corner * rect.zw; gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0, 1); }");
    green = STAGE(GL_FRAGMENT_SHADER, "out vec4 result; void main() { result = vec4(0, 1, 0, 1); }");
    red = STAGE(GL_FRAGMENT_SHADER, "out vec4 result; void main() { result = vec4(1, 0, 0, 1); }");
    glGenProgramPipelines(1, &id);
    glUseProgramStages(id, GL_VERTEX_SHADER_BIT, vertex);
    glUseProgramStages(id, GL_FRAGMENT_SHADER_BIT, green);
    return;
  }
  glUseProgram(0);
  glProgramUniform4fv(vertex, at(vertex, "rect"), 1, &cell.x);
  AROUND(glBindProgramPipeline(id), glBindProgramPipeline(0)) glDrawArrays(GL_TRIANGLES, 0, 6);
  glUseProgramStages(id, GL_FRAGMENT_SHADER_BIT, red);
}

// ---- Buffers and vertices ----

static void mapped_write(void) {
  OBJECTS(id, colour) {
    id = painting(BLOCK_FRAGMENT);
    colour = buffer("Mapped", GL_UNIFORM_BUFFER, 16, ONE(Colour, 0, 0, 0, 1));
    return;
  }
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, colour);
  float *mapped = glMapBufferRange(GL_UNIFORM_BUFFER, 4, 8, GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT);
  mapped[0] = 1;
  glFlushMappedBufferRange(GL_UNIFORM_BUFFER, 0, 4);
  glUnmapBuffer(GL_UNIFORM_BUFFER);
  paint(id, RED);
  glBufferData(GL_UNIFORM_BUFFER, 32, (Colour[]){RED, RED}, GL_DYNAMIC_DRAW);
}

static void texture_buffer(void) {
  OBJECTS(id, texels, view) {
    id = painting("\nuniform highp samplerBuffer texels; out vec4 result; void main() { result = texelFetch(texels, 0); }");
    texels = buffer("Texels", GL_TEXTURE_BUFFER, 260, (uint32_t[65]){RED_TEXEL, [64] = GREEN_TEXEL});
    glGenTextures(1, &view);
    glBindTexture(GL_TEXTURE_BUFFER, view);
    glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGBA8, texels, 256, 4);
    return;
  }
  paint(id, RED);
  glBindBuffer(GL_TEXTURE_BUFFER, texels);
  glBufferSubData(GL_TEXTURE_BUFFER, 256, 4, &RED_TEXEL);
}

static const char TINTED_VERTEX[] = R"(
layout(location = 0) in vec2 corner;
in vec4 tint;
uniform vec4 rect;
out vec4 shade;
void main() {
  vec2 pixel = rect.xy + corner * rect.zw;
  shade = tint;
  gl_Position = vec4(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, 0, 1);
})";

static GLuint tinted(void) {
  return program("Tinted", (Stages){TINTED_VERTEX, .fragment = "\nin vec4 shade; out vec4 result; void main() { result = shade; }"});
}

static void constant_attribute(void) {
  OBJECTS(id) {
    id = tinted();
    glVertexAttrib3f(glGetAttribLocation(id, "tint"), 0, 1, 0);
  }
  paint(id, RED);
  if (in_frame) glVertexAttrib1f(glGetAttribLocation(id, "tint"), 1);
}

static void restart_and_divisor(void) {
  OBJECTS(id, array, tint) {
    id = tinted();
    tint = glGetAttribLocation(id, "tint");
    array = quad_vertex_array();
    buffer("Strips", GL_ELEMENT_ARRAY_BUFFER, 8, (uint8_t[]){9, 0, 1, 2, 255, 1, 2, 3});
    buffer("Tints", GL_ARRAY_BUFFER, 8, (uint32_t[]){RED_TEXEL, GREEN_TEXEL});
    glVertexAttribPointer(tint, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL);
    glVertexAttribDivisor(tint, 1);
    glEnableVertexAttribArray(tint);
    return;
  }
  glBindVertexArray(array);
  use(id, (Quad){cell});
  AROUND(glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX), glDisable(GL_PRIMITIVE_RESTART_FIXED_INDEX))
    glDrawElementsInstanced(GL_TRIANGLE_STRIP, 7, GL_UNSIGNED_BYTE, (void *)1, 2);
  glVertexAttribDivisor(tint, 2);
}

// ---- Textures ----

static void respecified_texture(void) {
  OBJECTS(id) id = mutable_texture(GL_RGBA8, GL_RGBA, &GREEN_TEXEL);
  show(id);
  if (in_frame) glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 4, 1, 0, GL_RED, GL_UNSIGNED_BYTE, "\xff\xff\xff\xff");
}

static void swizzle(void) {
  OBJECTS(id) {
    id = dot(RED_TEXEL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ZERO);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_RED);
    return;
  }
  show(id);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ONE);
}

static void sampler_border(void) {
  OBJECTS(id, red, sampler) {
    id = painting("\nuniform sampler2D picture; out vec4 result; void main() { result = texture(picture, vec2(2, 0)); }");
    red = dot(RED_TEXEL);
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glSamplerParameterfv(sampler, GL_TEXTURE_BORDER_COLOR, &GREEN.r);
    return;
  }
  glBindTexture(GL_TEXTURE_2D, red);
  AROUND(glBindSampler(0, sampler), glBindSampler(0, 0)) paint(id, RED);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_REPEAT);
}

static void upload_from_buffer(void) {
  OBJECTS(id, texels) {
    id = dot(RED_TEXEL);
    texels = buffer("Rows", GL_COPY_READ_BUFFER, 28, (uint32_t[7]){[6] = GREEN_TEXEL});
    return;
  }
  const GLenum names[] = {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};
  for (int i = 0; i < 3; i++) glPixelStorei(names[i], (int[]){3, 1, 2}[i]);
  glBindTexture(GL_TEXTURE_2D, id);
  AROUND(glBindBuffer(GL_PIXEL_UNPACK_BUFFER, texels), glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0))
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (void *)4);
  for (int i = 0; i < 3; i++) glPixelStorei(names[i], 0);
  show(id);
}

static void copies_and_mips(void) {
  OBJECTS(green, mips, target, copy) {
    green = dot(GREEN_TEXEL);
    mips = texture("Mips", GL_RGBA8, 2, 1, 2);
    target = framebuffer("Last mip", mips, 1, 0);
    copy = dot(RED_TEXEL);
    return;
  }
  for (int x = 0; x < 2; x++) glCopyImageSubData(green, GL_TEXTURE_2D, 0, 0, 0, 0, mips, GL_TEXTURE_2D, 0, x, 0, 0, 1, 1, 1);
  glBindTexture(GL_TEXTURE_2D, mips);
  glGenerateMipmap(GL_TEXTURE_2D);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, target);
  glBindTexture(GL_TEXTURE_2D, copy);
  glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 1, 1);
  show(copy);
  put(green, 0, RED_TEXEL);
}

static void image_store(void) {
  OBJECTS(id, count) {
    id = painting(R"(
      layout(r32ui, binding = 1) uniform highp uimage2D count;
      out vec4 result;
      void main() { result = imageAtomicAdd(count, ivec2(0), 1u) < 64u ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); })");
    count = texture("Count", GL_R32UI, 1, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, ONE(uint32_t, 0));
    glBindImageTexture(1, count, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
  }
  paint(id, RED);
}

// ---- Targets ----

static void resolve(void) {
  OBJECTS(samples, source, resolved, target) {
    glGenRenderbuffers(1, &samples);
    glBindRenderbuffer(GL_RENDERBUFFER, samples);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, 1, 1);
    target = framebuffer("Resolved", resolved = dot(RED_TEXEL), 0, 0);
    glGenFramebuffers(1, &source);
    glBindFramebuffer(GL_FRAMEBUFFER, source);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
    return;
  }
  glBindFramebuffer(GL_FRAMEBUFFER, source);
  glClearBufferfv(GL_COLOR, 0, &GREEN.r);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
  glBlitFramebuffer(0, 0, 1, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  show(resolved);
}

// "Stencil" ends with depth 0.25 and stencil 6, and "Halves" as (0, 1, 0, 1).
static void stencil(void) {
  OBJECTS(colour, depth, target) {
    colour = texture("Halves", GL_RGBA16F, 1, 1, 1);
    depth = texture("Stencil", GL_DEPTH24_STENCIL8, 1, 1, 1);
    target = framebuffer("Stencilled", colour, 0, depth);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0.25, 5);
    glStencilFunc(GL_EQUAL, 5, 255);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    return;
  }
  AROUND(glBindFramebuffer(GL_FRAMEBUFFER, target), glBindFramebuffer(GL_FRAMEBUFFER, 0)) {
#ifdef GLES
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0.25, 5);  // RenderDoc saves zeros for it on ES.
#endif
    glClearBufferfv(GL_COLOR, 0, &RED.r);
    AROUND(glEnable(GL_STENCIL_TEST), glDisable(GL_STENCIL_TEST)) draw_quad(flat, (Quad){{0, 0, 64, 64}, GREEN});
  }
  glStencilFunc(GL_NEVER, 0, 0);
  show(colour);
}

static void blending(void) {
  if (!in_frame) {
    glBlendColor(0, 1, 0, 1);
    glBlendFunc(GL_CONSTANT_COLOR, GL_ZERO);
    return;
  }
  AROUND(glEnablei(GL_BLEND, 0), glDisablei(GL_BLEND, 0)) paint(flat, WHITE);
  glBlendColor(1, 0, 0, 1);
}

#ifdef GLES

static void luminance_alpha(void) {
  OBJECTS(id, texel) {
    id = painting("\nuniform sampler2D picture; out vec4 result; void main() { result = texture(picture, vec2(0)).raga; }");
    texel = mutable_texture(GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, "\0\xff");
  }
  glBindTexture(GL_TEXTURE_2D, texel);
  paint(id, RED);
}

static void client_arrays(void) {
  if (!in_frame) return;
  glBindVertexArray(0);
  glBindBuffer(GL_ARRAY_BUFFER, 0);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, CORNERS);
  glEnableVertexAttribArray(0);
  use(flat, (Quad){cell, GREEN});
  glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, CORNER_INDICES);
}

#else

static void subroutine(void) {
  OBJECTS(id) {
    id = painting(R"(
      subroutine vec4 Shade();
      layout(index = 0) subroutine(Shade) vec4 red() { return vec4(1, 0, 0, 1); }
      layout(index = 1) subroutine(Shade) vec4 green() { return vec4(0, 1, 0, 1); }
      subroutine uniform Shade shade;
      uniform double gain;
      out vec4 result;
      void main() { result = shade() * float(gain); })");
    glUniform1d(at(id, "gain"), 1);
    return;
  }
  use(id, (Quad){cell});
  glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, ONE(GLuint, 1));
  glDrawArrays(GL_TRIANGLES, 0, 6);
}

static void attach_spirv(GLuint program, GLenum stage, const char *command) {
  static uint32_t words[4096];
  FILE *file;
  REQUIRE(!system(command) && (file = fopen("shader.spv", "rb")));
  GLuint shader = glCreateShader(stage);
  glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, words, fread(words, 1, sizeof words, file));
  fclose(file);
  PFNGLSPECIALIZESHADERPROC specialise = (void *)eglGetProcAddress("glSpecializeShaderARB");
  specialise(shader, "main", stage == GL_FRAGMENT_SHADER, ONE(GLuint, 7), ONE(GLuint, 1));
  glAttachShader(program, shader);
}

static void spirv(void) {
  OBJECTS(id) {
#define COMPILE(stage, text) "echo '#version 450\n" text "' | glslangValidator --quiet -G -o shader.spv --stdin -S " stage
    id = glCreateProgram();
    attach_spirv(id, GL_VERTEX_SHADER, COMPILE("vert", "layout(location = 0) in vec2 corner; layout(location = 2) uniform vec4 rect;"
      "void main() { vec2 pixel = rect.xy + corner * rect.zw; gl_Position = vec4(pixel.x / 32 - 1, 1 - pixel.y / 32, 0, 1); }"));
    attach_spirv(id, GL_FRAGMENT_SHADER, COMPILE("frag", "layout(constant_id = 7) const int green = 0;"
      "layout(location = 0) out vec4 result; void main() { result = vec4(1 - green, green, 0, 1); }"));
    glLinkProgram(id);
    return;
  }
  glUseProgram(id);
  glUniform4fv(2, 1, &cell.x);
  glDrawArrays(GL_TRIANGLES, 0, 6);
}

static void view_of_a_layer(void) {
  OBJECTS(array, view) {
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &array);
    glTextureStorage3D(array, 2, GL_RGBA8, 2, 2, 2);
    glTextureSubImage3D(array, 1, 0, 0, 0, 1, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){RED_TEXEL, GREEN_TEXEL});
    glGenTextures(1, &view);
    glTextureView(view, GL_TEXTURE_2D, array, GL_RGBA8, 1, 1, 1, 1);
    return;
  }
  show(view);
  glClearTexSubImage(view, 0, 0, 0, 0, 1, 1, 1, GL_RGBA, GL_FLOAT, &RED);
}

static void query_into_buffer(void) {
  OBJECTS(id, query, result) {
    id = painting(R"(
      layout(std140) uniform Block { uvec2 counts; };
      out vec4 result;
      void main() { result = counts == uvec2(64, 9) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); })");
    result = buffer("Result", GL_UNIFORM_BUFFER, 16, (uint32_t[4]){});
    glGenQueries(1, &query);
    return;
  }
  glClearNamedBufferData(result, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, ONE(uint32_t, 9));
  AROUND(glBeginQuery(GL_SAMPLES_PASSED, query), glEndQuery(GL_SAMPLES_PASSED)) paint(flat, RED);
  glGetQueryBufferObjectuiv(query, result, GL_QUERY_RESULT, 0);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, result);
  paint(id, RED);
}

static void second_viewport(void) {
  OBJECTS(id) {
    id = program("Second viewport", (Stages){QUAD_VERTEX, .fragment = FLAT_FRAGMENT, .geometry = R"(
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; gl_ViewportIndex = 1; EmitVertex(); } })"});
    glViewportIndexedf(1, cell.x, HEIGHT - cell.y - 8, 8, 8);
    return;
  }
  draw_quad(id, (Quad){{0, 0, 64, 64}, GREEN});
  glViewportIndexedf(1, 0, 0, 1, 1);
}

static void dual_source(void) {
  OBJECTS(id) {
    id = painting("\nout vec4 first, second; void main() { first = vec4(1); second = vec4(0, 1, 0, 1); }");
    glBindFragDataLocationIndexed(id, 0, 0, "first");
    glBindFragDataLocationIndexed(id, 0, 1, "second");
    glLinkProgram(id);
    return;
  }
  glBlendFunc(GL_SRC1_COLOR, GL_ZERO);
  AROUND(glEnable(GL_BLEND), glDisable(GL_BLEND)) paint(id, RED);
}

static void one_sample(void) {
  OBJECTS(id, samples, target) {
    id = painting("\nuniform sampler2DMS samples; out vec4 result; void main() { result = texelFetch(samples, ivec2(0), 2); }");
    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &samples);
    glTextureStorage2DMultisample(samples, 4, GL_RGBA8, 1, 1, GL_TRUE);
    glObjectLabel(GL_TEXTURE, samples, -1, "Samples");
    glCreateFramebuffers(1, &target);
    glNamedFramebufferTexture(target, GL_COLOR_ATTACHMENT0, samples, 0);
    glSampleMaski(0, 1 << 2);
    return;
  }
  glClearNamedFramebufferfv(target, GL_COLOR, 0, &RED.r);
  AROUND(glBindFramebuffer(GL_FRAMEBUFFER, target), glBindFramebuffer(GL_FRAMEBUFFER, 0))
    AROUND(glEnable(GL_SAMPLE_MASK), glDisable(GL_SAMPLE_MASK)) draw_quad(flat, (Quad){{0, 0, 64, 64}, GREEN});
  glBindTextureUnit(0, samples);
  paint(id, RED);
}

#endif

#define TRIAL(name) {#name, name}
static const struct { const char *name; void (*run)(void); } TRIALS[] = {
    TRIAL(uniforms), TRIAL(block_binding), TRIAL(relink), TRIAL(pipeline), TRIAL(mapped_write), TRIAL(texture_buffer),
    TRIAL(constant_attribute), TRIAL(restart_and_divisor), TRIAL(respecified_texture), TRIAL(swizzle), TRIAL(sampler_border),
    TRIAL(upload_from_buffer), TRIAL(copies_and_mips), TRIAL(image_store), TRIAL(resolve), TRIAL(stencil), TRIAL(blending),
#ifdef GLES
    TRIAL(luminance_alpha), TRIAL(client_arrays),
#else
    TRIAL(subroutine), TRIAL(spirv), TRIAL(view_of_a_layer), TRIAL(query_into_buffer), TRIAL(second_viewport),
    TRIAL(dual_source), TRIAL(one_sample),
#endif
};

static void run_trials(void) {
  for (int i = 0; i < COUNT(TRIALS); i++) REGION(TRIALS[i].name) {
    cell = (Rect){8 * (i % 8), 8 * (i / 8), 8, 8};
    glBindVertexArray(quad);
    TRIALS[i].run();
    REQUIRE(glGetError() == GL_NO_ERROR || !puts(TRIALS[i].name));
  }
}

static void setup(void) {
  flat = painting(FLAT_FRAGMENT);
  picture = painting(PICTURE_FRAGMENT);
  quad = quad_vertex_array();
  run_trials();
}

static void frame(void) {
  in_frame = true;
  clear_window();
  run_trials();
}
