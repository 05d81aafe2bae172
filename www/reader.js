// @ts-check
// Reads pieces of a file, several at once, and answers in order. Its other end is crates/web-ui/src/worker/ahead.rs.

let answered = Promise.resolve();

onmessage = (/** @type {MessageEvent<[File, number, number]>} */ { data: [file, start, end] }) => {
  const read = file.slice(start, end).arrayBuffer().catch(() => null);
  answered = answered.then(() => read).then((bytes) => postMessage(bytes, { transfer: bytes ? [bytes] : [] }));
};
