// @ts-check
// Keeps the workers' code in the tab's memory, so that captures can be opened, drawn and compared once the sidecar that served
// it has gone. fallback.js hands it to the workers.

const MODULES = ["page", "decoders", "cpu"];
const FILES = ["worker.js", "reader.js", "icon.svg", ...MODULES.flatMap((name) => [`${name}.js`, `${name}_bg.wasm`])];
const SPLIT_FILES = ["split.js", "split_panels.wasm"];

/** @type {Map<string, {body: Blob, headers: [string, string][]}>} */
const copies = new Map();

/** @param {string} name */
async function copy(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: the sidecar answered ${response.status}`);
  /** @type {[string, string][]} */
  const headers = [];
  response.headers.forEach((value, key) => headers.push([key, value]));
  copies.set(response.url, { body: await response.blob(), headers });
}

/** A static host stays, so only a page that has the sidecar's token keeps copies. */
export async function keepCopies() {
  if (!sessionStorage.getItem("rdscope.token")) return;
  navigator.serviceWorker.onmessage = ({ data: url, ports: [port] }) => port.postMessage(copies.get(url));
  await Promise.all([navigator.serviceWorker.register("fallback.js"), ...FILES.map(copy)]);
  const bindings = await copies.get(new URL("page.js", location.href).href)?.body.text();
  if (bindings?.includes("split.js")) await Promise.all(SPLIT_FILES.map(copy));
  (await navigator.serviceWorker.ready).active?.postMessage("claim");
}
