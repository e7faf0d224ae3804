// The boxes of the graph: one for each free node, and one with a row for each step of a group.

import { badge, element, icon } from "./dom.js";
import * as format from "./format.js";
import { lagOf, own, trafficThrough } from "./live.js";

/** A longer list of processors goes on in another card. */
const MAX_ROWS = 9;

/**
 * @typedef {import("./live.js").History} History
 * @typedef {object} Card
 * @property {HTMLElement} element
 * @property {HTMLElement | null} head
 * @property {Map<number, HTMLElement>} buttons By the index of their node.
 * @property {((history: History) => void)[]} updates
 */

/** @param {Diagram} diagram @returns {Card[]} */
export function cards(diagram) {
  /** @type {number[][]} */
  const runs = [];
  for (const [index, { group, depth }] of diagram.nodes.entries()) {
    const run = runs.findLast((run) => group !== null && diagram.nodes[run[0]].group === group);
    const isFull = run && run.length >= MAX_ROWS && depth === 0 && diagram.groups[group ?? 0].meter === null;
    if (run && !isFull) run.push(index);
    else runs.push([index]);
  }
  return runs.map((run) => {
    const { group } = diagram.nodes[run[0]];
    const parts = runs.filter((other) => diagram.nodes[other[0]].group === group);
    if (group === null) return freeCard(diagram, run[0]);
    return groupCard(diagram, group, run, parts.length > 1 ? `${parts.indexOf(run) + 1} of ${parts.length}` : "");
  });
}

/** @param {Diagram} diagram @param {number} index @returns {Card} */
function freeCard(diagram, index) {
  const { button, update } = nodeButton(diagram, index);
  const made = element("div", "card free", button);
  return { element: made, head: null, buttons: new Map([[index, button]]), updates: [update] };
}

/** @param {Diagram} diagram @param {number} groupIndex @param {number[]} members @param {string} part @returns {Card} */
function groupCard(diagram, groupIndex, members, part) {
  const group = diagram.groups[groupIndex];
  const [notes, title] = [element("span", "notes", part), element("span", "title", group.title)];
  const head = element(group.meter === null ? "div" : "button", "head", icon("service"), title, notes);
  const rows = members.map((index) => ({ index, ...nodeButton(diagram, index) }));
  const children = rows.flatMap(({ index, button }, row) => {
    const { caption, depth, kind } = diagram.nodes[index];
    button.classList.toggle("follows", kind !== "state" && depth === diagram.nodes[members[row - 1]]?.depth);
    const lines = [...(caption ? [element("div", "caption", caption)] : []), button];
    for (const line of lines) line.style.setProperty("--depth", String(Math.min(depth, 4)));
    if (caption) lines[0].title = caption;
    return lines;
  });
  const updates = rows.map((row) => row.update);
  if (group.meter !== null) {
    head.dataset.choice = `group-${groupIndex}`;
    const lag = lagOf(diagram, (edge) => diagram.nodes[edge.to].group === groupIndex);
    updates.push((history) => {
      const [behind, failed] = [history.total(lag), history.total(own(group, "failed"))];
      notes.replaceChildren(...chip("lag", behind, "lag"), ...chip("failure", failed, "failed"));
    });
  }
  const made = element("div", "card group", head, element("div", "rows", ...children));
  return { element: made, head, buttons: new Map(rows.map((row) => [row.index, row.button])), updates };
}

/** @param {Diagram} diagram @param {number} index @returns {{button: HTMLElement, update: (history: History) => void}} */
function nodeButton(diagram, index) {
  const node = diagram.nodes[index];
  const [figure, failures] = [element("span", "figure"), element("span", "failures")];
  const button = element(
    "button",
    `node ${node.kind}`,
    badge(node),
    element("span", "line", element("span", "title", node.title), node.group !== null && figure),
    element("span", "line", description(diagram, index), node.group === null && figure, failures),
  );
  button.dataset.choice = `node-${index}`;
  button.title = node.title;
  const traffic = trafficThrough(diagram, index);
  /** @param {History} history */
  const update = (history) => {
    const [rate, keys] = [history.rate(traffic), history.total(own(node, "keys"))];
    const isDown = history.total(own(node, "disconnected")) > 0;
    const moving = rate ? format.rate(rate) : traffic.length ? format.count(history.total(traffic)) : "";
    figure.textContent = node.kind === "state" ? `${format.count(keys)} ${keys === 1 ? "key" : "keys"}` : moving;
    failures.replaceChildren(...chip("failure", history.total(own(node, "errors")), ""));
    if (isDown) failures.replaceChildren(element("span", "chip failure", "down"));
    button.classList.toggle("busy", rate > 0);
    button.classList.toggle("failing", isDown || history.rate(own(node, "errors")) > 0);
  };
  return { button, update };
}

/** What a node is; and for a row, the type on the edge that leaves it. @param {Diagram} diagram @param {number} index @returns {HTMLElement} */
function description(diagram, index) {
  const { kind, detail, group, code } = diagram.nodes[index];
  const type = group !== null && diagram.edges.find((edge) => edge.from === index && edge.type)?.type;
  const preview = kind === "step" && !detail && element("span", "preview", code?.replace(/^-?\s*check: [^]*/, "").split("\n")[0]);
  const what = kind === "topic" && detail !== "dead letters" ? kind : detail || (kind !== "junction" && kind);
  return element("span", "detail", element("span", "what", preview || what), type && element("span", "type", `→ ${type}`));
}

/** Nothing for a count of zero. @param {string} kind @param {number} count @param {string} word @returns {HTMLElement[]} */
function chip(kind, count, word) {
  return count > 0 ? [element("span", `chip ${kind}`, `${format.count(count)} ${word}`.trim())] : [];
}
