// Elements are only ever built here, from text nodes, so nothing that a record holds can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @type {Record<string, string>} Paths on a grid of 16. */
const ICONS = {
  topic: "M2.5 4h11M2.5 8h11M2.5 12h7",
  schedule: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5",
  input: "M2 8h8M7 5l3 3-3 3M10 2.5h3.5v11H10",
  output: "M6 8h8M11 5l3 3-3 3M6 2.5H2.5v11H6",
  junction: "M2 8h4c3 0 3-4 6-4h2M6 8c3 0 3 4 6 4h2",
  step: "M6 3c-3 0 0 5-3.5 5C6 8 3 13 6 13M10 3c3 0 0 5 3.5 5-3.5 0-.5 5-3.5 5",
  state: "M3 4c0-2.5 10-2.5 10 0S3 6.5 3 4v8c0 2.5 10 2.5 10 0V4M3 8c0 2.5 10 2.5 10 0",
  service: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
  map: "M2.5 8h11M9.5 4l4 4-4 4",
  filter: "M2.5 3.5h11L9.5 8.5v4l-3 1v-5z",
  key: "M5.5 8a2.7 2.7 0 1 0 .01 0M7.5 8.5L13 3M11 5l2 2",
  edit: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  flush: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  shield: "M8 2l5 2v4c0 3-2.5 5-5 6-2.5-1-5-3-5-6V4z",
  warning: "M8 2.5l6 10.5H2zM8 7v2.5M8 11.3v.01",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  theme: "M13.5 9.5a5.7 5.7 0 1 1-7-7 5 5 0 0 0 7 7z",
};

/** @type {Map<string, string>} For the operators and processors that have an icon of their own. */
const STEP_ICONS = new Map([
  ["map", "map"],
  ["filter", "filter"],
  ["filter-map", "filter"],
  ["dedupe", "filter"],
  ["flat-map", "junction"],
  ["switch", "junction"],
  ["branch", "junction"],
  ["assign-key", "key"],
  ["assign-timestamp", "schedule"],
  ["sleep", "schedule"],
  ["rate_limit", "schedule"],
  ["update-state", "edit"],
  ["mutation", "edit"],
  ["flush", "flush"],
  ["cache", "state"],
  ["try", "shield"],
  ["catch", "shield"],
]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flatMap((child) => (child ? [child] : [])));
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {SVGElement[]} children
 * @returns {SVGElement}
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} name @returns {SVGElement} */
export function icon(name) {
  return shape("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, shape("path", { d: ICONS[name] }));
}

/** @param {DiagramNode} node @returns {HTMLElement} */
export function badge(node) {
  if (node.kind === "topic" && node.detail === "dead letters") return element("span", "badge dead", icon("warning"));
  const own = node.kind === "step" && STEP_ICONS.get(node.detail || node.title);
  return element("span", `badge ${node.kind}`, icon(own || (node.kind === "resource" ? "state" : node.kind)));
}

/** @param {string} name @param {string} label @param {() => void} act @returns {HTMLElement} */
export function tool(name, label, act) {
  const button = element("button", "tool", icon(name));
  button.ariaLabel = button.title = label;
  button.addEventListener("click", act);
  return button;
}

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
