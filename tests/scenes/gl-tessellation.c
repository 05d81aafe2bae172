// A patch tessellated into a 4 x 4 grid, and points that a geometry shader turns into quads.
#include "harness/gl.h"

static const char GRID_CONTROL[] = R"(
layout(vertices = 4) out;

void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  gl_TessLevelOuter = float[](4, 4, 4, 4);
  gl_TessLevelInner = float[](4, 4);
}
)";

static const char GRID_EVALUATION[] = R"(
layout(quads, equal_spacing) in;

void main() {
  vec4 top = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x);
  vec4 bottom = mix(gl_in[2].gl_Position, gl_in[3].gl_Position, gl_TessCoord.x);
  gl_Position = mix(top, bottom, gl_TessCoord.y);
}
)";

static const char SPRITE_GEOMETRY[] = R"(
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

void main() {
  for (int i = 0; i < 4; i++) {
    gl_Position = gl_in[0].gl_Position + vec4(i % 2, -(i / 2), 0, 0) * 8.0 / 32.0;
    EmitVertex();
  }
}
)";

static GLuint grid, sprites;

static void setup(void) {
  grid = program("Grid", (Stages){QUAD_VERTEX, GRID_CONTROL, GRID_EVALUATION, .fragment = FLAT_FRAGMENT});
  sprites = program("Sprites", (Stages){QUAD_VERTEX, .geometry = SPRITE_GEOMETRY, FLAT_FRAGMENT});
  quad_vertex_array();
}

static void frame(void) {
  clear_window();
  REGION("Tessellation") {
    use(grid, (Quad){{0, 0, 32, 32}, RED});
    glPatchParameteri(GL_PATCH_VERTICES, 4);
    glDrawArrays(GL_PATCHES, 0, 4);
  }
  REGION("Geometry") {
    use(sprites, (Quad){{36, 36, 16, 16}, GREEN});
    glDrawArrays(GL_POINTS, 0, 3);
  }
}
