// Draws the cards and the edges between them, and keeps their figures up to date.

import { cards } from "./cards.js";
import { element, shape } from "./dom.js";
import * as format from "./format.js";
import { box, layOut } from "./layout.js";
import { trafficOn } from "./live.js";

/**
 * @typedef {import("./live.js").History} History
 * @typedef {import("./layout.js").Box} Box
 * @typedef {object} Drawing
 * @property {{width: number, height: number}} size
 * @property {(history: History) => void} update
 * @property {(choice: string) => void} highlight
 */

/** @param {Diagram} diagram @param {HTMLElement} canvas @param {{width: number, height: number}} screen @returns {Drawing} */
export function draw(diagram, canvas, screen) {
  const all = cards(diagram);
  /** @param {number} node */
  const cardOf = (node) => all.findIndex((card) => card.buttons.has(node));
  // Within a card, the order of the rows tells the way.
  const wires = diagram.edges.filter((edge) => cardOf(edge.from) !== cardOf(edge.to)).map((edge) => wire(diagram, edge));
  const sheet = shape("svg", { class: "wires" }, ...wires.map((each) => each.group));
  canvas.replaceChildren(sheet, ...wires.map((each) => each.label), ...all.map((card) => card.element));

  const boxes = all.map((card) => measured(card.element));
  /** @param {number} node @param {boolean} isOfWholeCard */
  const port = (node, isOfWholeCard) => {
    const { head, buttons } = all[cardOf(node)];
    const row = /** @type {HTMLElement} */ (isOfWholeCard ? head : buttons.get(node));
    return { box: boxes[cardOf(node)], offset: Math.round(row.offsetTop + row.offsetHeight / 2) };
  };
  const links = wires.map(({ edge, label }) => {
    const from = port(edge.from, edge.carries === "deadLetters");
    const [group, nextGroup] = [edge.from, edge.to].map((node) => diagram.nodes[node].group);
    const isContinuation = group !== null && group === nextGroup;
    return { from, to: port(edge.to, false), label: measured(label), isContinuation, hops: [], path: "" };
  });
  const size = layOut(boxes, links, screen);
  for (const [index, card] of all.entries()) {
    // Figures come and go, and must not change the size that was measured.
    card.element.style.width = `${boxes[index].width}px`;
    move(card.element, boxes[index]);
  }
  wires.forEach((each, index) => each.follow(links[index]));

  return {
    size,
    update(history) {
      for (const update of [...all.flatMap((card) => card.updates), ...wires.map((each) => each.update)]) update(history);
    },
    highlight(choice) {
      /** @param {number} node */
      const isChosen = (node) => choice === `node-${node}` || choice === `group-${diagram.nodes[node].group}`;
      for (const { edge, group } of wires) group.classList.toggle("chosen", isChosen(edge.from) || isChosen(edge.to));
      for (const button of canvas.querySelectorAll("button")) button.ariaPressed = String(button.dataset.choice === choice);
    },
  };
}

/** @param {Diagram} diagram @param {DiagramEdge} edge */
function wire(diagram, edge) {
  const [line, flow, tip] = ["line", "flow", "tip"].map((name) => shape("path", { class: name }));
  const group = shape("g", { class: `wire ${edge.carries}` }, line, flow, tip);
  const condition = edge.condition && element("span", "condition", edge.condition);
  const label = element("div", "label", condition, edge.type && element("span", "type", edge.type));
  const traffic = trafficOn(diagram, edge);
  return {
    edge,
    group,
    label,
    /** @param {import("./layout.js").Link} link */
    follow({ path, to, label: place }) {
      for (const stroke of [line, flow]) stroke.setAttribute("d", path);
      tip.setAttribute("d", `M${to.box.x} ${to.box.y + to.offset}l-7 -4v8z`);
      move(label, place);
    },
    /** @param {History} history */
    update(history) {
      const rate = history.rate(traffic);
      group.classList.toggle("busy", rate > 0);
      label.title = [edge.condition, edge.type, traffic.length && format.rate(rate)].filter(Boolean).join("\n");
    },
  };
}

/** @param {HTMLElement} drawn @returns {Box} */
function measured(drawn) {
  return box(drawn.offsetWidth + 1, drawn.offsetHeight);
}

/** @param {HTMLElement} drawn @param {Box} place */
function move(drawn, { x, y }) {
  drawn.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}
