// @ts-check
// A service worker that stores nothing. When the sidecar does not answer for one of the page's files, it asks the open tabs for
// the copy that copies.js keeps.

/** A tab that is frozen never answers. */
const PATIENCE_MS = 5000;

/** TypeScript's library for pages does not describe a service worker. */
const scope = /** @type {any} */ (self);

/** @type {(tab: ServiceWorker, url: string) => Promise<Response>} */
function copyFrom(tab, url) {
  const { port1, port2 } = new MessageChannel();
  tab.postMessage(url, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data: copy }) => (copy ? resolve(new Response(copy.body, { headers: copy.headers })) : reject());
    setTimeout(reject, PATIENCE_MS);
  });
}

/** @param {string} url */
async function anyCopy(url) {
  /** @type {ServiceWorker[]} */
  const tabs = await scope.clients.matchAll();
  return Promise.any(tabs.map((tab) => copyFrom(tab, url))).catch(() => Response.error());
}

scope.onmessage = (/** @type {any} */ event) => event.waitUntil(scope.clients.claim());

scope.onfetch = (/** @type {{request: Request, respondWith: (response: Promise<Response>) => void}} */ event) => {
  if (/\.(js|wasm|svg)$/.test(event.request.url)) {
    event.respondWith(fetch(event.request).catch(() => anyCopy(event.request.url)));
  }
};
