// Vectors, cameras, and meshes of parametric surfaces, for the sample.
#pragma once
#include "gl.h"
#include <math.h>

#define TAU 6.2831853f

typedef struct { float x, y, z; } Vec3;
typedef struct { float rows[4][4]; } Mat4;

static Vec3 add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec3 times(Vec3 a, float k) { return (Vec3){a.x * k, a.y * k, a.z * k}; }
static Vec3 subtract(Vec3 a, Vec3 b) { return add(a, times(b, -1)); }
static float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec3 cross(Vec3 a, Vec3 b) { return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
static Vec3 unit(Vec3 a) { return times(a, 1 / sqrtf(dot(a, a))); }

// World space to clip space. `zoom` is in clip units per world unit; a perspective camera divides it by the distance.
static Mat4 camera(Vec3 eye, Vec3 target, float zoom, float aspect, bool perspective) {
  const float near = 1, far = 60;
  Vec3 ahead = unit(subtract(target, eye)), right = unit(cross(ahead, (Vec3){0, 1, 0}));
  float slope = (perspective ? far + near : 2) / (far - near), offset = (perspective ? 2 * far * near : far + near) / (near - far);
  Vec3 axes[4] = {times(right, zoom / aspect), times(cross(right, ahead), zoom), times(ahead, slope), times(ahead, perspective)};
  float offsets[4] = {0, 0, offset, !perspective};
  Mat4 matrix;
  for (int i = 0; i < 4; i++) memcpy(matrix.rows[i], (float[]){axes[i].x, axes[i].y, axes[i].z, offsets[i] - dot(axes[i], eye)}, 16);
  return matrix;
}

// A surface takes u and v from 0 to 1.
static Vec3 lathe(float u, float v, float roundness) {
  float radius = powf(sinf(fminf(v, 1 - v) * TAU / 2), roundness), height = -cosf(v * TAU / 2);
  return (Vec3){radius * sinf(u * TAU), copysignf(powf(fabsf(height), roundness), height), radius * cosf(u * TAU)};
}

static Vec3 sphere(float u, float v) { return lathe(u, v, 1); }
static Vec3 drum(float u, float v) { return lathe(u, v, 0.06f); }
static Vec3 plane(float u, float v) { return (Vec3){2 * u - 1, 0, 1 - 2 * v}; }

static Vec3 trefoil_curve(float t) {
  return (Vec3){sinf(t) + 2 * sinf(2 * t), cosf(t) - 2 * cosf(2 * t), -1.1f * sinf(3 * t)};
}

static Vec3 trefoil(float u, float v) {
  Vec3 centre = trefoil_curve(u * TAU), along = unit(subtract(trefoil_curve(u * TAU + 0.01f), centre));
  Vec3 side = unit(cross(along, (Vec3){0, 0, 1})), up = cross(side, along);
  return add(centre, add(times(side, 0.62f * cosf(v * TAU)), times(up, 0.62f * sinf(v * TAU))));
}

typedef struct { GLuint vertex_array; int indices; } Mesh;

static Mesh mesh(const char *name, Vec3 (*surface)(float, float), int columns, int rows) {
  struct { Vec3 position, normal; } vertices[rows + 1][columns + 1];
  uint16_t indices[rows][columns][6];
  for (int row = 0; row <= rows; row++) {
    for (int column = 0; column <= columns; column++) {
      const float step = 0.002f, u = (float)column / columns, v = (float)row / rows, off_pole = fminf(fmaxf(v, 2 * step), 1 - 2 * step);
      Vec3 du = subtract(surface(u + step, off_pole), surface(u - step, off_pole));
      Vec3 dv = subtract(surface(u, off_pole + step), surface(u, off_pole - step));
      vertices[row][column].position = surface(u, v);
      vertices[row][column].normal = unit(cross(du, dv));
      for (int i = 0; i < 6 && row < rows && column < columns; i++)
        indices[row][column][i] = (row + CORNERS[i][1]) * (columns + 1) + column + CORNERS[i][0];
    }
  }
  char label[64];
  Mesh made = {vertex_array(name), rows * columns * 6};
  snprintf(label, sizeof label, "%s indices", name);
  buffer(label, GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices);
  snprintf(label, sizeof label, "%s vertices", name);
  buffer(label, GL_ARRAY_BUFFER, sizeof vertices, vertices);
  for (int i = 0; i < 2; i++) {
    glVertexAttribPointer(i, 3, GL_FLOAT, GL_FALSE, sizeof **vertices, (void *)(i * sizeof(Vec3)));
    glEnableVertexAttribArray(i);
  }
  return made;
}
