// The details of what is chosen: its figures, its last error, and its code, records or rows.

import { coloured } from "./code.js";
import { badge, element, icon, shape, tool } from "./dom.js";
import * as format from "./format.js";
import { ask, lagOf, own, trafficThrough } from "./live.js";

/**
 * @typedef {import("./live.js").History} History
 * @typedef {object} Subject
 * @property {HTMLElement} badge
 * @property {string} title
 * @property {(string | null)[]} facts
 * @property {string | null} code
 * @property {string | null} source Where its details are asked for.
 * @property {boolean} hasRecords
 * @property {Tally} traffic
 * @property {[name: string, tally: Tally][]} figures
 */

/** @type {Record<DiagramNode["kind"] | "service", [name: string, measure: Measure][]>} */
const FIGURES = {
  service: [["Read", "received"], ["Failed", "failed"], ["Late", "late"], ["Dead letters", "deadLetters"], ["Open windows", "openWindows"]],
  step: [["In", "received"], ["Out", "sent"], ["Failed", "errors"]],
  input: [["Read", "received"], ["Failed", "failed"]],
  output: [["Written", "sent"], ["Flagged", "failed"], ["Refused", "errors"]],
  state: [["Keys", "keys"]],
  resource: [["Uses", "received"], ["Misses", "misses"], ["Failed", "errors"]],
  topic: [],
  schedule: [],
  junction: [],
};
const ALARMING = ["Failed", "Flagged", "Refused", "Late", "Dead letters"];

/** @param {Diagram} diagram @param {string} choice Such as `node-3`. @returns {Subject | undefined} */
export function subjectOf(diagram, choice) {
  const [kind, index] = [choice.split("-")[0], Number(choice.split("-")[1])];
  const [node, group] = [diagram.nodes[index], diagram.groups[index]];
  /** @param {{meter: string | null}} owner @param {keyof typeof FIGURES} kind @returns {Subject["figures"]} */
  const figures = (owner, kind) => FIGURES[kind].map(([name, measure]) => [name, own(owner, measure)]);
  /** @param {{meter: string | null}} owner */
  const source = ({ meter }) => meter && `meters/${encodeURIComponent(meter)}`;
  if (kind === "group" && group) {
    return {
      badge: element("span", "badge step", icon("service")),
      title: group.title,
      facts: ["service"],
      code: null,
      source: source(group),
      hasRecords: false,
      traffic: own(group, "received"),
      figures: [...figures(group, "service"), ["Lag", lagOf(diagram, (edge) => diagram.nodes[edge.to].group === index)]],
    };
  }
  if (kind !== "node" || !node) return undefined;
  const traffic = trafficThrough(diagram, index);
  const lag = lagOf(diagram, (edge) => edge.from === index);
  return {
    badge: badge(node),
    title: node.title,
    facts: [node.kind, node.detail, node.place],
    code: node.code,
    source: node.topic === null ? source(node) : `topics/${node.topic}`,
    hasRecords: ["topic", "input", "output"].includes(node.kind),
    traffic,
    figures: node.topic === null ? figures(node, node.kind) : [["In this run", traffic], ["Lag", lag]],
  };
}

/** Fills the panel, and gives what brings it up to date. @param {HTMLElement} panel @param {Subject} subject @param {() => void} close */
export function open(panel, subject, close) {
  const [live, incident, contents] = [element("div", ""), element("div", ""), element("div", "")];
  const names = element("div", "names", element("h2", "", subject.title), element("p", "", subject.facts.filter(Boolean).join(" · ")));
  const code = subject.code && section("Code", element("pre", subject.code.includes("\n") ? "code lines" : "code", ...coloured(subject.code)));
  panel.replaceChildren(
    element("div", "heading", subject.badge, names, tool("close", "Close", close)),
    element("div", "body", live, incident, code, contents),
  );
  /** @type {Details} */
  let details = {};
  /** @param {History} history */
  return async (history) => {
    live.replaceChildren(figures(subject, history, details), ...(subject.traffic.length ? [chart(history.rates(subject.traffic))] : []));
    if (subject.source) details = await ask(subject.source);
    refill(incident, details.error && lastError(details.error));
    refill(contents, subject.hasRecords ? records(details.records ?? []) : details.columns?.length ? rows(details) : null);
  };
}

/** What is being read or selected holds still. @param {HTMLElement} place @param {HTMLElement | null | undefined} content */
function refill(place, content) {
  const selection = getSelection();
  const isSelected = selection?.isCollapsed === false && place.contains(selection.anchorNode);
  if (!isSelected && !place.querySelector(".record:hover, table:hover")) place.replaceChildren(content ?? "");
}

/** @param {string} title @param {import("./dom.js").Child[]} children @returns {HTMLElement} */
function section(title, ...children) {
  return element("section", "", element("h3", "", title), ...children);
}

/** @param {Subject} subject @param {History} history @param {Details} details @returns {HTMLElement} */
function figures(subject, history, { medianNanos }) {
  /** @param {string} name @param {string} text */
  const figure = (name, text) => {
    const isBad = ALARMING.includes(name) && text !== "0";
    return element("div", isBad ? "bad" : "", element("dt", "", name), element("dd", "", text));
  };
  const counted = subject.figures.filter(([, tally]) => tally.length);
  const counts = counted.map(([name, tally]) => figure(name, format.count(history.total(tally))));
  return element("dl", "figures", ...counts, !!medianNanos && figure("Median time", format.duration(medianNanos)));
}

/** @param {number[]} rates @returns {HTMLElement} */
function chart(rates) {
  const [peak, steps] = [Math.max(0, ...rates), Math.max(1, rates.length - 1)];
  const line = rates.map((rate, index) => `${(index * 100) / steps},${38 - (rate * 34) / (peak || 1)}`).join(" ");
  const plot = shape(
    "svg",
    { class: "chart", viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": "true" },
    shape("polygon", { points: `0,40 ${line} 100,40` }),
    shape("polyline", { points: line }),
  );
  const legend = [`last ${rates.length} s`, `peak ${format.rate(peak)}`].map((text) => element("span", "", text));
  return section(`Rate · ${format.rate(rates.at(-1) ?? 0)}`, plot, element("div", "meta", ...legend));
}

/** @param {{text: string, time: number}} error @returns {HTMLElement} */
function lastError({ text, time }) {
  return section(`Last error · ${format.time(time)}`, element("pre", "error", text));
}

/** @param {Sample[]} samples @returns {HTMLElement} */
function records(samples) {
  const items = samples.map(({ time, position, key, value, size, error }) => {
    const place = position && (position[0] ? `#${position[0]}:${position[1]}` : `#${position[1]}`);
    const facts = [[place, key === null ? "" : `key ${key}`], [format.bytes(size), format.time(time)]];
    return element(
      "li",
      "record",
      element("div", "meta", ...facts.map((side) => element("span", "", side.filter(Boolean).join(" · ")))),
      element("pre", "", ...(/^[[{]/.test(value) ? coloured(value) : [value])),
      error && element("pre", "error", error),
    );
  });
  return section("Latest records", items.length ? element("ol", "", ...items) : element("p", "empty", "None yet."));
}

/** @param {Details} details @returns {HTMLElement} */
function rows({ columns = [], rows = [] }) {
  /** @param {string} cell @param {number} index */
  const shown = (cell, index) => (index === 0 && columns[0] === "window" && /^-?\d+$/.test(cell) ? format.time(Number(cell)) : cell);
  const head = element("tr", "", ...columns.map((name) => element("th", "", name)));
  const body = rows.map((row) => element("tr", "", ...row.map((cell, index) => element("td", "", shown(cell, index)))));
  const table = element("div", "table", element("table", "", element("thead", "", head), element("tbody", "", ...body)));
  return section("Newest rows", rows.length ? table : element("p", "empty", "None yet."));
}
