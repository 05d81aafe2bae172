// @ts-check
// Runs the wasm module that this worker is named after. The page's end is crates/web-ui/src/worker/remote.rs.

/** @returns {Promise<typeof import("./page.js")>} */
async function load() {
  const module = await import(`./${self.name}.js`);
  await module.default();
  return module;
}

const loading = load();

onmessage = async (/** @type {MessageEvent<[string, unknown]>} */ { data: [name, input] }) => {
  try {
    await (await loading).answer(name, input);
  } catch (error) {
    postMessage({ Crashed: error instanceof Error ? error.message : String(error) });
  }
};
