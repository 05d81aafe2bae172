// @ts-check
// The shader editor's syntax, and its colours, which are the page's own.

import { HighlightStyle, StreamLanguage } from "./codemirror-language.js";
import { clike } from "./codemirror-legacy-modes.js";
import { EditorView } from "./codemirror-view.js";
import { tags } from "./lezer-highlight.js";

const BLOCKS = /^(if|else|for|while|do|switch|struct|cbuffer)$/;
const KEYWORDS = new RegExp(
  "^(if|else|for|while|do|switch|case|default|break|continue|return|discard|struct|const|static|in|out|inout|uniform|" +
    "buffer|shared|attribute|varying|layout|flat|smooth|noperspective|centroid|invariant|precision|(low|medium|high)p|" +
    "readonly|writeonly|coherent|cbuffer|register|groupshared|nointerpolation|(row|column)_major|typedef|import)$",
);
const TYPES = new RegExp(
  "^(void|(bool|u?int|float|half|double)((16|32|64)_t)?([1-4](x[1-4])?)?|[biud]?vec[234]|d?mat[234](x[234])?|" +
    "[iu]?(sampler|image)([123]D|Cube|Buffer)\\w*|sampler|(RW)?(Texture([123]D|Cube)\\w*|\\w*Buffer)|Sampler\\w*State)$",
);

const cLike = clike({
  name: "shader",
  keywords: (/** @type {string} */ word) => KEYWORDS.test(word),
  blockKeywords: (/** @type {string} */ word) => BLOCKS.test(word),
  types: (/** @type {string} */ word) => TYPES.test(word),
  builtin: (/** @type {string} */ word) => /^(gl|SV)_/.test(word),
  atoms: { true: true, false: true },
  hooks: { "#": (/** @type {import("./codemirror-language.js").StringStream} */ stream) => (stream.skipToEnd(), "meta") },
});

/** @type {[RegExp, string | null][]} */
const ASSEMBLY_TOKENS = [
  [/^;.*/, "comment"],
  [/^"(\\.|[^"\\])*"?/, "string"],
  [/^Op\w+/, "keyword"],
  [/^%\w+/, null],
  [/^-?\d[\w.+-]*/, "number"],
  [/^\w+/, "type"],
  [/^[^]/, null],
];

/** @param {string} language */
export function syntaxOf(language) {
  if (language !== "SPIR-V assembly") return StreamLanguage.define(cLike);
  return StreamLanguage.define({
    token: (stream) => ASSEMBLY_TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
    languageData: { commentTokens: { line: ";" } },
  });
}

export const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], color: "var(--keyword)" },
  { tag: [tags.typeName, tags.standard(tags.variableName)], color: "var(--accent)" },
  { tag: [tags.number, tags.atom], color: "var(--number)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

const raised = { background: "var(--bg-raised)", color: "var(--text)", borderColor: "var(--border)" };
/** @param {string} colour */
const tint = (colour) => `color-mix(in srgb, var(--${colour}) 22%, transparent)`;

// The library's own marks are `data:` images, which the content security policy refuses.
export const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "11.5px / 18px var(--mono)" },
  ".cm-gutters": { ...raised, color: "var(--muted)" },
  ".cm-panels, .cm-tooltip": raised,
  ".cm-textfield, .cm-button": { ...raised, background: "var(--bg)", borderRadius: "4px", fontSize: "inherit" },
  ".cm-button:active": { backgroundImage: "none" },
  ".cm-panel.cm-search label, .cm-panel.cm-search [name=close]": { color: "inherit", fontSize: "inherit" },
  ".cm-cursor": { borderColor: "var(--text)" },
  ".cm-activeLine": { background: "var(--bg-hover)" },
  ".cm-selectionBackground": { background: "var(--bg-selected) !important" },
  ".cm-searchMatch, .cm-selectionMatch": { background: tint("warn") },
  ".cm-lintRange": { textDecoration: "underline wavy", textUnderlineOffset: "3px" },
  ".cm-lintRange-error": { background: tint("bad"), textDecorationColor: "var(--bad)" },
  ".cm-lintRange-warning": { background: "none", textDecorationColor: "var(--warn)" },
  ".cm-lint-marker": { width: "8px", height: "8px", margin: "3px 2px", borderRadius: "50%" },
  ".cm-lint-marker-error": { content: "normal", background: "var(--bad)" },
  ".cm-lint-marker-warning": { content: "normal", background: "var(--warn)" },
});
