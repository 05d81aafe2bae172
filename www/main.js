// @ts-check
// Starts the page.

import { becomeApp, openLaunchedFiles, reloadsIntoNewVersion } from "./app.js";
import { keepCopies } from "./copies.js";
import init, { start } from "./page.js";

/** @param {unknown} error */
function report(error) {
  const message = document.querySelector(".fatal") ?? document.body.appendChild(document.createElement("p"));
  message.className = "fatal failure";
  message.textContent ||= `rdscope has met a fault of its own, and should be reloaded. ${error}`;
}

// An event with no error object is only a warning, such as ResizeObserver's.
addEventListener("error", (event) => event.error && report(event.error));
addEventListener("unhandledrejection", (event) => report(event.reason));

// wasm cannot import a module by itself.
Object.assign(globalThis, { loadEditor: () => import("./editor.js") });

if (!(await reloadsIntoNewVersion().catch(console.warn))) {
  await init();
  start();
  openLaunchedFiles();
  // A folder has one service worker. Without either, a worker that cannot be loaded says so when it is needed.
  becomeApp().then((isApp) => (isApp ? undefined : keepCopies())).catch(console.warn);
}
