// @ts-check
// The shader editor, on CodeMirror. Its other end is crates/web-ui/src/panels/edits/shader/text_box.rs.

import { defaultKeymap, history, historyKeymap } from "./codemirror-commands.js";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "./codemirror-language.js";
import { lintGutter, lintKeymap, setDiagnostics } from "./codemirror-lint.js";
import { highlightSelectionMatches, search, searchKeymap } from "./codemirror-search.js";
import { EditorState } from "./codemirror-state.js";
import { EditorView, drawSelection, highlightActiveLine, keymap, lineNumbers } from "./codemirror-view.js";
import { colours, syntaxOf, theme } from "./editor-look.js";

/** @typedef {{line?: number, is_error: boolean, text: string}} Diagnostic */

/**
 * Tab is left to the browser, so that the keyboard is never trapped.
 * @param {HTMLElement} host
 * @param {string} text
 * @param {string} language
 * @param {(text: string) => void} changed Hears of each change that the user makes.
 * @param {() => void} apply
 */
export function open(host, text, language, changed, apply) {
  let known = text;
  let isTold = false;
  const applyKeys = ["Mod-Enter", "Mod-s"].map((key) => ({ key, run: () => (apply(), true) }));
  const view = new EditorView({
    // In a shadow root CodeMirror's styles are constructed sheets, which the content security policy allows.
    parent: host.attachShadow({ mode: "open" }),
    doc: text,
    extensions: [
      [lintGutter(), lineNumbers(), highlightActiveLine(), drawSelection(), theme],
      [syntaxOf(language), syntaxHighlighting(colours), bracketMatching(), indentOnInput()],
      [history(), search({ top: true }), highlightSelectionMatches(), EditorState.allowMultipleSelections.of(true)],
      keymap.of([...applyKeys, ...searchKeymap, ...lintKeymap, ...historyKeymap, ...defaultKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Shader source" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !isTold) changed((known = state.doc.toString()));
      }),
    ],
  });
  const entry = view.state.doc.toString().search(/\bmain\s*\(/);
  if (entry >= 0) view.dispatch({ selection: { anchor: entry }, effects: EditorView.scrollIntoView(entry, { y: "center" }) });
  // An Escape that closes the search does not leave the editor too.
  host.onkeydown = (event) => void (event.defaultPrevented && event.stopPropagation());

  return {
    /** @param {string} text */
    setText(text) {
      if (text === known) return;
      known = text;
      isTold = true;
      view.dispatch({ changes: difference(view.state.doc.toString(), view.state.toText(text).toString()) });
      isTold = false;
    },
    /** @param {Diagnostic[]} all */
    setDiagnostics(all) {
      // The page can say so while it hears of a change, when CodeMirror takes no other.
      queueMicrotask(() => view.dispatch(setDiagnostics(view.state, all.flatMap((one) => onItsLine(view.state, one)))));
    },
    close: () => view.destroy(),
  };
}

/**
 * The one replacement that leaves the most as it is, and so the cursor where it was.
 * @param {string} before
 * @param {string} after
 */
function difference(before, after) {
  const shortest = Math.min(before.length, after.length);
  let from = 0;
  while (from < shortest && before[from] === after[from]) from++;
  let kept = 0;
  while (kept < shortest - from && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { from, to: before.length - kept, insert: after.slice(from, after.length - kept) };
}

/**
 * @param {EditorState} state
 * @param {Diagnostic} diagnostic
 * @returns {import("./codemirror-lint.js").Diagnostic[]}
 */
function onItsLine({ doc }, { line, is_error, text }) {
  if (!line) return [];
  const { to, text: code } = doc.line(Math.min(line, doc.lines));
  return [{ from: to - code.trimStart().length, to, severity: is_error ? "error" : "warning", message: text }];
}
