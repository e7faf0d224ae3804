// Panning and zooming. The whole graph stays in view until the reader moves it.

import { tool } from "./dom.js";

const MARGIN = 44;
const [SMALLEST, LARGEST_FIT, LARGEST] = [0.15, 1.3, 2.5];
/** When the panel takes its room, the graph shrinks no further than this. */
const READABLE = 0.48;

/** @param {HTMLElement} frame @param {HTMLElement} canvas @param {HTMLElement} controls @param {{width: number, height: number}} size */
export function navigate(frame, canvas, controls, size) {
  let [x, y, scale, isFitted] = [0, 0, 1, true];
  const show = () => {
    canvas.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
  };
  const fit = (least = SMALLEST) => {
    const [width, height] = [frame.clientWidth, frame.clientHeight];
    const room = Math.min((width - 2 * MARGIN) / size.width, (height - 2 * MARGIN) / size.height);
    scale = Math.max(least, Math.min(LARGEST_FIT, room));
    [x, y, isFitted] = [(width - size.width * scale) / 2, (height - size.height * scale) / 2, true];
    show();
  };
  /** @param {number} right @param {number} down */
  const pan = (right, down) => {
    [x, y, isFitted] = [x + right, y + down, false];
    show();
  };
  /** Keeps the point at `left` and `top` where it is. @param {number} factor */
  const zoom = (factor, left = frame.clientWidth / 2, top = frame.clientHeight / 2) => {
    const growth = Math.max(SMALLEST, Math.min(LARGEST, scale * factor)) / scale;
    scale *= growth;
    pan((left - x) * (1 - growth), (top - y) * (1 - growth));
  };
  /** Moves by as little as brings it into view. @param {Element | null} target */
  const reveal = (target) => {
    if (!target) return;
    const [node, view] = [target.getBoundingClientRect(), frame.getBoundingClientRect()];
    x += Math.max(0, view.left + MARGIN - node.left) + Math.min(0, view.right - MARGIN - node.right);
    y += Math.max(0, view.top + MARGIN - node.top) + Math.min(0, view.bottom - MARGIN - node.bottom);
    show();
  };

  controls.append(
    tool("plus", "Zoom in", () => zoom(1.25)),
    tool("minus", "Zoom out", () => zoom(0.8)),
    tool("fit", "Show everything", () => fit()),
  );
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), event.clientX - left, event.clientY - top);
  });
  frame.addEventListener("pointerdown", (event) => {
    if (event.target instanceof Element && !event.target.closest("button")) frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (frame.hasPointerCapture(event.pointerId)) pan(event.movementX, event.movementY);
  });
  canvas.addEventListener("focusin", () => reveal(canvas.querySelector(":focus-visible")));
  new ResizeObserver(() => {
    const chosen = canvas.querySelector("[aria-pressed=true]");
    if (isFitted) fit(chosen ? Math.min(scale, READABLE) : SMALLEST);
    reveal(chosen);
  }).observe(frame);
  fit();
}
