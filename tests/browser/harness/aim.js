// Watches the next click. If the element that `find` gives has moved from under the pointer since it was aimed at, the
// page never sees that click, and `window.hasMissed` says so.

(find) => {
  window.aiming?.abort();
  window.aiming = new AbortController();
  window.hasMissed = false;
  const options = { capture: true, signal: window.aiming.signal };
  const judge = ({ clientX: x, clientY: y }) => {
    const area = find()?.getClientRects()[0];
    window.hasMissed = !area || x < area.left - 1 || x > area.right + 1 || y < area.top - 1 || y > area.bottom + 1;
    if (!window.hasMissed) window.aiming.abort();
  };
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("pointerdown", judge, options);
  for (const name of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(name, swallow, options);
}
