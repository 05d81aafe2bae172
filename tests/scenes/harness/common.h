// What the GL and Vulkan harnesses share: the window, RenderDoc's in-application API, and colours.
#pragma once
#include <X11/Xlib.h>
#include <dlfcn.h>
#include <renderdoc_app.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The tests' scenes draw on 64 x 64 pixels.
#ifndef WIDTH
#define WIDTH 64
#define HEIGHT 64
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s failed\n", __FILE__, __LINE__, #condition), exit(1)))

// Runs the block that follows between two calls.
#define AROUND(before, after) for (bool open = (before, true); open; after, open = false)

typedef struct { float r, g, b, a; } Colour;
#define RGB(r, g, b) ((Colour){(r) / 255.f, (g) / 255.f, (b) / 255.f, 1})
#define BACKGROUND RGB(32, 32, 64)
#define RED RGB(255, 0, 0)
#define GREEN RGB(0, 255, 0)
#define BLUE RGB(0, 0, 255)
#define YELLOW RGB(255, 255, 0)
#define CYAN RGB(0, 255, 255)
#define WHITE RGB(255, 255, 255)

// In pixels, from the top left of the upright picture.
typedef struct { float x, y, width, height; } Rect;
typedef struct { Rect rect; Colour colour; float depth; } Quad;

// The unit square as two triangles. The first four corners also make it as a strip, or through CORNER_INDICES.
static const float CORNERS[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};
static const uint16_t CORNER_INDICES[6] = {0, 1, 2, 3, 2, 1};

// Each scene defines these two. Only frame() is captured.
static void setup(void);
static void frame(void);

static Window open_window(Display *display) {
  REQUIRE(display);
  Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
  XMapWindow(display, window);
  XSync(display, False);
  return window;
}

// Null when the scene runs without RenderDoc, as it does under the validation layer.
static RENDERDOC_API_1_4_0 *renderdoc;

static void connect_to_renderdoc(void) {
  void *library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
  if (!library) return;
  pRENDERDOC_GetAPI get_api = (pRENDERDOC_GetAPI)dlsym(library, "RENDERDOC_GetAPI");
  REQUIRE(get_api(eRENDERDOC_API_Version_1_4_0, (void **)&renderdoc));
  renderdoc->SetCaptureFilePathTemplate("./capture");
  renderdoc->MaskOverlayBits(0, 0);
#ifdef DIAGNOSTICS
  renderdoc->SetCaptureOptionU32(eRENDERDOC_Option_CaptureCallstacks, 1);
  renderdoc->SetCaptureOptionU32(eRENDERDOC_Option_APIValidation, 1);
#endif
}

// The capture runs from the next present to the one after it.
static void capture_next_frame(void) {
  if (renderdoc) renderdoc->TriggerCapture();
}
