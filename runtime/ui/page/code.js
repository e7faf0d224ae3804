// Colours for JSON, Rust and Bloblang, which are alike enough for one set of rules.

import { element } from "./dom.js";

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const KEYWORDS =
  "as|else|false|fn|for|if|in|let|loop|match|meta|mut|null|pub|return|root|this|true|use|while";
const TOKEN = new RegExp(
  [
    String.raw`(?<key>${STRING}(?=:))`,
    String.raw`(?<string>${STRING})`,
    String.raw`(?<comment>(?<!\S)(?://|# ).*)`,
    String.raw`(?<number>\b\d[\d_]*(?:\.\d+)?\b)`,
    String.raw`(?<keyword>\b(?:${KEYWORDS})\b)`,
    String.raw`(?<call>\b\w+(?=!?\())`,
  ].join("|"),
  "g",
);

/** @param {string} text @returns {(HTMLElement | string)[]} */
export function coloured(text) {
  const pieces = [];
  let done = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    pieces.push(text.slice(done, index), element("span", `token-${kind}`, token));
    done = index + token.length;
  }
  return [...pieces, text.slice(done)];
}
