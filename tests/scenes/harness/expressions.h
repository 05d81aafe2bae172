// Compute shaders made of seeded random expressions, for GL and Vulkan.
//
// Shader n is one group of 8 invocations, and fills its own part of `results`, at binding 2. Rows of four words
// alternate: an even row holds integers, and an odd one floats. No expression is undefined. Floats stay multiples of
// a small power of two, so every driver rounds alike, until the last operation of a row of floats.
#pragma once
#include "common.h"
#include <ctype.h>

enum { RANDOM_SHADERS = 4, RANDOM_ROWS = 32, RANDOM_BYTES = RANDOM_SHADERS * RANDOM_ROWS * 8 * 16 };

// In a form, a capital after `$` is an operand of the form's own size, and a small letter is a scalar. A digit between
// them states the size. `#` is the name of a type, `@` a swizzle of the form's size, and `?` a digit from 0 to 3.
// The types are Float, Int, Unsigned and Bool.
typedef struct { char type; int least_size, most_size; const char *text; } Form;

static const Form FORMS[] = {
  {'F', 1, 4, "($F + $F)"}, {'F', 1, 4, "($f - $F)"}, {'F', 1, 4, "snap($F * $F)"}, {'F', 1, 4, "snap($F * $f)"},
  {'F', 1, 4, "snap($F / 4)"}, {'F', 1, 4, "(- $F)"}, {'F', 1, 4, "abs($F)"}, {'F', 1, 4, "sign($F)"},
  {'F', 1, 4, "floor($F)"}, {'F', 1, 4, "ceil($F)"}, {'F', 1, 4, "trunc($F)"}, {'F', 1, 4, "roundEven($F)"},
  {'F', 1, 4, "fract($F)"}, {'F', 1, 4, "mod($F, 2.0)"}, {'F', 1, 4, "min($F, $f)"}, {'F', 1, 4, "max($F, $F)"},
  {'F', 1, 4, "clamp($F, -2, 3)"}, {'F', 1, 4, "snap(mix($F, $F, fract($f)))"}, {'F', 1, 4, "mix($F, $F, $B)"},
  {'F', 1, 4, "step($f, $F)"}, {'F', 1, 4, "snap(fma($F, $F, $F))"}, {'F', 1, 4, "($b ? $F : $F)"},
  {'F', 1, 4, "(($I & 7) + $F)"}, {'F', 1, 4, "#F($U % 9u)"}, {'F', 1, 4, "#F($B)"}, {'F', 1, 4, "$4F.@"},
  {'F', 1, 4, "snap(ldexp($F, $I & 1))"}, {'F', 1, 4, "faceforward($F, $F, $F)"}, {'F', 1, 4, "snap(reflect($F, $F))"},
  {'F', 1, 1, "snap(dot($3F, $3F))"}, {'F', 1, 1, "$4F[$i & 3]"}, {'F', 1, 1, "snap(determinant(mat2($4F)))"},
  {'F', 1, 1, "float[]($f, $f, $f)[$u % 3u]"}, {'F', 2, 2, "snap(mat3x2($4F, $2F) * $3F)"},
  {'F', 2, 2, "transpose(mat2($4F))[$i & 1]"}, {'F', 3, 3, "snap(cross($F, $F))"},
  {'F', 3, 3, "snap($2F * mat3x2($3F, $3F))"}, {'F', 4, 4, "vec4($f, $2F, $b)"},
  {'F', 4, 4, "snap(vec4(mat2($4F) * outerProduct($2F, $2F)))"},

  {'I', 1, 4, "($I + $I)"}, {'I', 1, 4, "($I - $i)"}, {'I', 1, 4, "($I * $I)"}, {'I', 1, 4, "($I / (($I & 7) + 2))"},
  {'I', 1, 4, "(($I & 0xffff) % (($i & 7) + 1))"}, {'I', 1, 4, "($I >> ($U & 31u))"}, {'I', 1, 4, "($I << ?)"},
  {'I', 1, 4, "($I ^ ~$I)"}, {'I', 1, 4, "abs($I >> 1)"}, {'I', 1, 4, "sign($I)"}, {'I', 1, 4, "min($I, $i)"},
  {'I', 1, 4, "clamp($I, -900, 70000)"}, {'I', 1, 4, "bitCount($U)"}, {'I', 1, 4, "findLSB($I)"},
  {'I', 1, 4, "findMSB($I)"}, {'I', 1, 4, "findMSB($U)"}, {'I', 1, 4, "bitfieldExtract($I, $i & 15, $i & 15)"},
  {'I', 1, 4, "#I($F)"}, {'I', 1, 4, "#I($U)"}, {'I', 1, 4, "mix($I, $I, $B)"}, {'I', 1, 4, "$4I.@"},
  {'I', 1, 4, "($b ? $I : $I)"}, {'I', 1, 1, "$4I[$u & 3u]"},

  {'U', 1, 4, "($U + $I)"}, {'U', 1, 4, "($U * $u)"}, {'U', 1, 4, "($U / ($U | 1u))"}, {'U', 1, 4, "($U % ($u | 1u))"},
  {'U', 1, 4, "($U >> ($i & 31))"}, {'U', 1, 4, "($U | $U & $U)"}, {'U', 1, 4, "max($U, $U)"},
  {'U', 1, 4, "bitfieldReverse($U)"}, {'U', 1, 4, "bitfieldExtract($U, ?, $i & 15)"}, {'U', 1, 4, "#U(abs($F))"},
  {'U', 1, 4, "bitfieldInsert($U, $U, $i & 15, $i & 15)"}, {'U', 1, 4, "floatBitsToUint(abs($F) + 1)"},
  {'U', 1, 1, "packHalf2x16(abs(snap($2F)) + 1)"}, {'U', 1, 1, "packUnorm4x8(floor($4F))"},
  {'U', 1, 1, "packSnorm2x16(floor($2F))"},

  {'B', 1, 1, "($f < $f)"}, {'B', 1, 1, "($i >= $i)"}, {'B', 1, 1, "($u <= $u)"}, {'B', 1, 1, "($2B == $2B)"},
  {'B', 1, 1, "($3F != $3F)"}, {'B', 1, 1, "($b && $b || !$b)"}, {'B', 1, 1, "($b ^^ $b)"}, {'B', 1, 1, "any($2B)"},
  {'B', 1, 1, "all($3B)"}, {'B', 2, 4, "lessThan($F, $F)"}, {'B', 2, 4, "greaterThanEqual($I, $I)"},
  {'B', 2, 4, "greaterThan($U, $U)"}, {'B', 2, 4, "notEqual($B, $B)"}, {'B', 2, 4, "not($B)"}, {'B', 1, 4, "#B($I & 1)"},
};

// What ends a row of floats. Each keeps its operands where it is well behaved.
static const char *const LAST_FORMS[] = {
  "sin(snap($F) / 4)", "cos(snap($F) / 4)", "tan(fract($F))", "asin(fract($F))", "acos(fract($F))", "atan($F)",
  "atan($F, floor($F) + 0.5)", "sinh(snap($F) / 4)", "cosh(snap($F) / 4)", "tanh(snap($F) / 4)", "asinh(snap($F))",
  "acosh(abs($F) + 1)", "atanh(fract($F))", "pow(abs($F) + 1, fract($F))", "exp(snap($F) / 4)", "exp2(snap($F))",
  "log(abs($F) + 1)", "log2(abs($F) + 1)", "sqrt(abs($F))", "inversesqrt(abs($F) + 1)", "radians($F) + degrees($F)",
  "$F / (floor($F) + 0.5)", "smoothstep(-4.0, 6.0, $F)", "normalize(abs($F) + 1)", "vec4(length($F), distance($3F, $3F), $2F)",
  "refract(vec4(0.5), normalize(abs($F) + 1), fract($f))", "vec4(inverse(mat2(fract($F)) + mat2(3)))",
  "unpackUnorm4x8($u) + unpackSnorm4x8($u)", "vec4(unpackUnorm2x16($u), unpackHalf2x16($u & 0xbbffbbffu | 0x04000400u))",
  "$F", "$F", "$F",
};

static const char RANDOM_PROLOGUE[] = R"(
layout(local_size_x = 8) in;
layout(std430, binding = 2) buffer Results { uvec4 results[]; };
#define snap(x) (floor(clamp(x, -16.0, 16.0) * 4.0) * 0.25)

uvec4 scramble(uint seed) {
  uvec4 bits = (gl_LocalInvocationIndex * 64u + seed + uvec4(1, 2, 3, 4)) * 0x9e3779b9u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  return bits ^ bits >> 13;
}

void main() {
  uvec4 U0 = scramble(0u), U1 = scramble(4u) >> 24;
  ivec4 I0 = ivec4(scramble(8u)), I1 = ivec4(scramble(12u)) >> 27;
  vec4 F0 = vec4(scramble(16u) >> 26) / 4 - 8, F1 = vec4(scramble(20u) >> 28) / 4 - 2;
  bvec4 B0 = bvec4(scramble(24u) & 16u), B1 = bvec4(scramble(28u) & 16u);
)";

static uint32_t random_state;

static int random_below(int bound) {
  random_state = random_state * 1664525 + 1013904223;
  return (random_state >> 8) % bound;
}

static void write_swizzle(FILE *out, int size) {
  for (int i = 0; i < size; i++) fputc("xyzw"[random_below(4)], out);
}

static void write_type(FILE *out, char type, int size) {
  static const char *const NAMES[][2] = {{"float", "vec"}, {"int", "ivec"}, {"uint", "uvec"}, {"bool", "bvec"}};
  const char *types = "FIUB";
  fputs(NAMES[strchr(types, type) - types][size > 1], out);
  if (size > 1) fputc('0' + size, out);
}

static void write_form(FILE *out, const char *text, int size, int depth);

static void write_expression(FILE *out, char type, int size, int depth) {
  if (depth == 0 && random_below(6) == 0) {
    write_type(out, type, size);
    fprintf(out, "(%d)", random_below(7));
  } else if (depth == 0) {
    fprintf(out, "%c%d.", type, random_below(2));
    write_swizzle(out, size);
  } else {
    const Form *form;
    do form = &FORMS[random_below(COUNT(FORMS))];
    while (form->type != type || size < form->least_size || size > form->most_size);
    write_form(out, form->text, size, depth - 1);
  }
}

static void write_form(FILE *out, const char *text, int size, int depth) {
  for (; *text; text++) {
    if (*text == '$') {
      int stated = text[1] <= '4' ? *++text - '0' : 0;
      char letter = *++text;
      int own_depth = depth && random_below(4) == 0 ? 0 : depth;
      write_expression(out, toupper(letter), stated ? stated : islower(letter) ? 1 : size, own_depth);
    } else if (*text == '#') {
      write_type(out, *++text, size);
    } else if (*text == '@') {
      write_swizzle(out, size);
    } else if (*text == '?' && text[1] != ' ') {
      fputc('0' + random_below(4), out);
    } else {
      fputc(*text, out);
    }
  }
}

// The source of shader `number`, without its #version line. The environment's SEED gives other shaders.
static char *random_compute(int number) {
  char *source;
  size_t size;
  FILE *out = open_memstream(&source, &size);
  random_state = 7919 * (number + 1) + (getenv("SEED") ? atoi(getenv("SEED")) : 0);
  fputs(RANDOM_PROLOGUE, out);
  for (int row = 0; row < RANDOM_ROWS; row++) {
    int index = number * RANDOM_ROWS + row;
    fprintf(out, "  results[gl_LocalInvocationIndex * %du + %du] = ", RANDOM_SHADERS * RANDOM_ROWS, index);
    fputs(row % 2 ? "floatBitsToUint(" : "uvec4(", out);
    const char *const WHOLE_FORMS[] = {"$I", "$U", "$i, $u, $b, $b", "$2B, $2I"};
    write_form(out, row % 2 ? LAST_FORMS[index / 2 % COUNT(LAST_FORMS)] : WHOLE_FORMS[row / 2 % 4], 4, 3);
    fputs(");\n", out);
  }
  fputs("}\n", out);
  fclose(out);
  return source;
}
