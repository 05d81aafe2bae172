// @ts-check
// The static site's service worker, which stores one version of the site and serves that. The page's end is app.js.
//
// A new version has a worker and a cache of its own. That worker waits until no tab runs the old version.

/** TypeScript's library for pages does not describe a service worker. */
const worker = /** @type {any} */ (self);
worker.importScripts("version.js");

/** @type {{version: string, hashes: Record<string, string>}} */
const SITE = worker.rdscopeSite;
/** @type {string} */
const FOLDER = worker.registration.scope;
/** All the sites of an origin share its caches. */
const CACHE_PREFIX = `rdscope ${FOLDER} `;
const CACHE = CACHE_PREFIX + SITE.version;

/** @type {(url: string) => string} */
function fileName(url) {
  const [address] = url.split(/[?#]/);
  return address.startsWith(FOLDER) ? address.slice(FOLDER.length) || "index.html" : "";
}

/** Fetches what the cache lacks, one file at a time so that the page's own requests go first. */
async function store() {
  const cache = await caches.open(CACHE);
  for (const [name, integrity] of Object.entries(SITE.hashes)) {
    if (await cache.match(name)) continue;
    // The hash refuses a file of another version, as a host may give while it is being updated.
    const response = await fetch(name, { integrity, cache: "no-cache", priority: "low" });
    if (!response.ok) throw new Error(`${name}: the host answered ${response.status}`);
    // Some hosts redirect index.html, and a page cannot be loaded from a response that remembers that.
    await cache.put(name, new Response(response.body, response));
  }
  // It cannot list its own hash.
  const version = `globalThis.rdscopeSite = ${JSON.stringify(SITE)};`;
  await cache.put("version.js", new Response(version, { headers: { "Content-Type": "text/javascript" } }));
}

/** Caches are listed in the order of their making. A later one belongs to a version that is still being stored. */
async function removeOlderVersions() {
  await caches.open(CACHE);
  const own = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
  await Promise.all(own.slice(0, own.indexOf(CACHE)).map((name) => caches.delete(name)));
}

/** @type {(request: Request, name: string) => Promise<Response>} */
async function respond(request, name) {
  const stored = await caches.match(name, { cacheName: CACHE }).catch(() => undefined);
  return stored ?? fetch(request);
}

/** What a tab can ask, given its own version. */
const REQUESTS = {
  /** Serves the tab from now on, unless it runs another version. Gives whether it does so. */
  async serve(/** @type {string} */ version, /** @type {boolean} */ isServed) {
    if (version !== SITE.version) return false;
    // Claiming takes every tab, even one that a forced reload has given a newer version.
    if (!isServed) await worker.clients.claim();
    // The user, or another site of the origin, may have emptied the cache.
    await store();
    return true;
  },

  /** Stops waiting, if the tab that asks is the only one. Gives whether it does so. */
  async takeOver() {
    /** @type {{url: string}[]} */
    const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
    const isAlone = windows.filter(({ url }) => fileName(url) === "index.html").length === 1;
    if (isAlone) worker.skipWaiting();
    return isAlone;
  },
};

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(store());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(removeOlderVersions());

worker.onmessage = (/** @type {any} */ event) => {
  /** @type {MessageEvent<[keyof REQUESTS, string, boolean]>} */
  const { data: [request, version, isServed], ports: [port] } = event;
  const answered = REQUESTS[request](version, isServed).then((answer) => ({ answer }), (error) => ({ error: String(error) }));
  event.waitUntil(answered.then((outcome) => port.postMessage(outcome)));
};

worker.onfetch = (/** @type {{request: Request, respondWith: (response: Promise<Response>) => void}} */ event) => {
  const name = fileName(event.request.url);
  if (event.request.method === "GET" && (name === "version.js" || Object.hasOwn(SITE.hashes, name))) {
    event.respondWith(respond(event.request, name));
  }
};
