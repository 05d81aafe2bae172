// Resolves once the page has been still for a moment, or has shown that it will not be, as with a live graph.

(window.restOfPage ??= (() => {
  const [STILL_MS, LONGEST_MS] = [50, 1500];
  let stirred = performance.now();
  const stir = () => (stirred = performance.now());
  new MutationObserver(stir).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const name of ["pointerup", "keyup", "input", "drop", "resize", "scroll", "popstate"]) addEventListener(name, stir, true);
  return async () => {
    const began = performance.now();
    const isStill = () => performance.now() - stirred > STILL_MS && !document.querySelector("[aria-busy=true]");
    while (!isStill() && performance.now() - began < LONGEST_MS) await new Promise((done) => setTimeout(done, 10));
    return "";
  };
})())()
