// @ts-check
// Makes the static site an app, which can be installed, works offline and opens files. offline.js stores it.

import "./version.js";

const { rdscopeSite, launchQueue } = /** @type {any} */ (globalThis);
const MANIFEST = "app.webmanifest";
const WORKER = new URL("offline.js", location.href).href;
/** How long nothing must have been loading before the site is stored. */
const QUIET_MS = 1500;

/** @type {(worker: ServiceWorker | null | undefined) => worker is ServiceWorker} */
const isOurs = (worker) => worker?.scriptURL === WORKER;

/** @type {(worker: ServiceWorker, request: "serve" | "takeOver") => Promise<boolean>} */
function ask(worker, request) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage([request, rdscopeSite.version, isOurs(navigator.serviceWorker.controller)], [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.answer));
  });
}

/** @type {(worker: ServiceWorker, ...states: ServiceWorkerState[]) => Promise<boolean>} False if it fails first. */
async function reaches(worker, ...states) {
  while (!states.includes(worker.state) && worker.state !== "redundant") {
    await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
  }
  return worker.state !== "redundant";
}

/**
 * By itself, a new version waits until every tab has closed. This lets a reload of the only tab start it too. It runs
 * before the page starts, when there is no work to lose. Gives whether the page is being loaded again.
 */
export async function reloadsIntoNewVersion() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (arrival?.type !== "reload" || !isOurs(navigator.serviceWorker?.controller)) return false;
  const waiting = (await navigator.serviceWorker.getRegistration())?.waiting;
  if (!isOurs(waiting)) return false;
  const hasStoppedWaiting = reaches(waiting, "activating", "activated");
  if (!(await Promise.race([ask(waiting, "takeOver"), hasStoppedWaiting]))) return false;
  await hasStoppedWaiting;
  location.reload();
  return true;
}

/** Files that the system opens with the installed app reach the page as if they had been dropped on it. */
export function openLaunchedFiles() {
  launchQueue?.setConsumer(async (/** @type {{files: FileSystemFileHandle[]}} */ { files }) => {
    const dataTransfer = new DataTransfer();
    for (const handle of files) {
      await handle.getFile().then(
        (file) => dataTransfer.items.add(file),
        (error) => announce(`${handle.name} could not be opened: ${error.message}`),
      );
    }
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
}

/** Offers the site as an app and begins to store it, unless its host forbids that, as a sidecar does. Gives whether it did. */
export async function becomeApp() {
  if (!navigator.serviceWorker) return false;
  const isStored = isOurs(navigator.serviceWorker.controller);
  const isAllowed = await fetch(MANIFEST, { method: "HEAD" }).then(
    ({ headers }) => !headers.get("Cache-Control")?.includes("no-store"),
    () => isStored,
  );
  if (!isAllowed) {
    if (isStored) {
      await (await navigator.serviceWorker.getRegistration())?.unregister();
      announce("This page is a stored copy of another rdscope. Reload it for the one that this address now serves.");
    }
    return false;
  }
  document.head.append(Object.assign(document.createElement("link"), { rel: "manifest", href: MANIFEST }));
  storeSite().catch((error) => console.warn("rdscope could not be stored for use offline:", error));
  return true;
}

async function storeSite() {
  await untilQuiet();
  const registration = await navigator.serviceWorker.register(WORKER, { updateViaCache: "none" });
  const announceUpdate = async () => {
    const newest = registration.installing ?? registration.waiting;
    if (newest && isOurs(registration.active) && (await reaches(newest, "installed"))) announceNewVersion();
  };
  registration.onupdatefound = announceUpdate;
  announceUpdate();

  const worker = [registration.active, registration.waiting, registration.installing].find(isOurs);
  if (!worker || !(await reaches(worker, "activated"))) throw new Error("a file could not be fetched, or has changed");
  // The host may have been updated since this tab was loaded from it.
  if (!(await ask(worker, "serve"))) announceNewVersion();
}

/** Storing must not hold up a capture that is being opened. */
function untilQuiet() {
  return new Promise((resolve) => {
    const check = () => (document.querySelector("[aria-busy=true]") ? wait() : resolve(undefined));
    const wait = () => setTimeout(check, QUIET_MS);
    wait();
  });
}

function announceNewVersion() {
  announce("There is a new version of rdscope. To start it, close its other tabs and reload.");
}

/** @param {string} text */
function announce(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice toast", role: "status" });
  const dismiss = Object.assign(document.createElement("button"), { textContent: "Dismiss" });
  dismiss.onclick = () => notice.remove();
  notice.append(text, dismiss);
  document.querySelector(".toast")?.remove();
  document.body.append(notice);
}
