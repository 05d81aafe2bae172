// Timings inside the page, in seconds. Each ends when the page's elements hold the answer.

const now = () => performance.now() / 1000;
const find = (selector) => document.querySelector(selector);
const isIdle = () => !find("[aria-busy=true]");
const nextFrame = () => new Promise(requestAnimationFrame);
const dropped = () => new Promise((resolve) => addEventListener("drop", () => resolve(now()), { capture: true }));
const pause = () => new Promise((resolve) => setTimeout(resolve, 100));
const press = (element, key) => element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const lastEvent = () => Number(find(".go-to").title.match(/to (\d+)/)[1]);
const pictureEvent = () => find(".target .caption")?.textContent.match(/after event (\d+)/)?.[1];

function when(holds) {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => holds() && (observer.disconnect(), resolve(now())));
    observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  });
}

function type(label, text) {
  const input = find(`[aria-label='${label}']`);
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return input;
}

globalThis.bench = {
  async open() {
    const progress = new Set();
    const [start, header, indexed, tree] = await Promise.all([
      dropped(),
      when(() => find(".header-card, .workspace")),
      when(() => (progress.add(find("progress")?.value), find(".workspace"))),
      when(() => find(".navigator .rows .name")),
    ]);
    progress.delete(undefined);
    return { header: header - start, indexed: indexed - start, tree: tree - start, steps: progress.size };
  },

  // Five rows a frame, with a jump to a far place each second.
  async scroll() {
    const [list, frames] = [find(".navigator .list"), []];
    for (let frame = 0, before = await nextFrame(); frame < 300; frame++) {
      if (frame % 60 === 0) list.scrollTop = (list.scrollHeight * frame) / 300;
      else list.scrollTop += 100;
      const after = await nextFrame();
      frames.push((after - before) / 1000);
      before = after;
    }
    return frames;
  },

  // Steps of the golden ratio reach every part of the frame, forwards and backwards.
  async select() {
    const [last, times] = [lastEvent(), []];
    for (let step = 1; step <= 100; step++) {
      const input = type("Go to event", String(1 + Math.floor(((step * 0.618034) % 1) * last)));
      const [start, shown] = [now(), when(() => !find(".panel [aria-busy=true]"))];
      press(input, "Enter");
      times.push((await shown) - start);
      await pause();
    }
    return times;
  },

  // The overview shows the frame's last picture.
  async draw() {
    const [start, drawn] = await Promise.all([dropped(), when(pictureEvent)]);
    return drawn - start;
  },

  // Five presses of a key from each of ten places in the frame. A step that has no target has no picture to time.
  async step(key) {
    const [last, times] = [lastEvent(), []];
    const atRest = () => isIdle() || when(isIdle);
    for (let place = 0.05; place < 1; place += 0.1) {
      press(type("Go to event", String(1 + Math.floor(place * last))), "Enter");
      await pause();
      for (let step = 0; step < 5; step++) {
        await atRest();
        const [start, before] = [now(), pictureEvent()];
        const shown = when(() => ![before, undefined].includes(pictureEvent()));
        press(document.body, key);
        const end = await Promise.race([shown, pause().then(atRest).then(pause)]);
        if (end) times.push(end - start);
      }
    }
    return times;
  },

  // Eight pixels along a diagonal. The trail's time includes the history's.
  async explain() {
    const times = { history: [], trail: [], "history of the draw": [], debugger: [] };
    const rest = () => pause().then(() => isIdle() || when(isIdle));
    const timed = async (act, ...ends) => {
      const [start, reached] = [now(), Promise.all(ends.map(when))];
      act();
      const took = (await reached).map((end) => end - start);
      await rest();
      return took;
    };
    const changes = (selector) => {
      const before = find(selector)?.textContent;
      return () => ![before, undefined].includes(find(selector)?.textContent);
    };
    const hasHistory = () => {
      const hasChanged = changes(".history .spot");
      return () => hasChanged() && find(".history .spot").textContent && find(".history > .loaded[aria-busy=false]");
    };
    for (let step = 0; step < 8; step++) {
      // The picture takes its size a frame or more after its panel appears.
      const place = () => find(".event .viewer canvas.layer").getBoundingClientRect();
      while (place().width < 100) await nextFrame();
      const box = place();
      const at = { clientX: box.x + box.width * (0.3 + 0.05 * step), clientY: box.y + box.height * (0.5 + 0.04 * step) };
      const click = () => find(".event .viewer .stage").dispatchEvent(new MouseEvent("contextmenu", { ...at, bubbles: true }));
      const listed = hasHistory();
      const [history, trail] = await timed(click, listed, () => listed() && find(".trail > [aria-busy=false] .answer"));
      times.history.push(history);
      times.trail.push(trail);

      const lastHop = [...document.querySelectorAll(".hops .hop")].slice(1).at(-1);
      if (lastHop) times["history of the draw"].push(...(await timed(() => lastHop.querySelector("a, button").click(), hasHistory())));
      const debug = [...document.querySelectorAll(".answer button")].find((it) => it.textContent.startsWith("Debug"));
      const isDebugged = changes(".invocation");
      if (debug) times.debugger.push(...(await timed(() => debug.click(), () => isDebugged() && find(".source-line"))));
      press(type("Go to event", String(lastEvent())), "Enter");
      [...document.querySelectorAll("[role=tab]")].find((it) => it.textContent === "Event").click();
      await rest();
    }
    return times;
  },

  // Nothing matches, so every field of every call is read. The pause for typing is included.
  async search() {
    const [start, done] = [now(), when(isIdle)];
    type("Search", `absent${start}`);
    return (await done) - start;
  },

  async cancel() {
    await when(() => find("progress")?.value > 0 || find(".workspace"));
    if (find(".workspace")) return null;
    const [start, closed] = [now(), when(isIdle)];
    find(".welcome .actions button").click();
    return (await closed) - start;
  },
};
