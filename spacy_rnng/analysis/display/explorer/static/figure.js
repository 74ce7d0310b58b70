// A tree's picture: it fits its frame, zooms, and can be saved or copied.

import { element, fromTemplate, onButtons } from "./support.js";

const ZOOM_STEP = 1.5;
// Scales, where 1 is the size of a saved SVG.
const LARGEST_FIT = 1.15, LARGEST = 4, PNG_SCALE = 3;
// The largest canvas that all browsers draw.
const MAX_SIDE = 16384, MAX_AREA = 4096 * 4096;
const WEIGHT_TIP = "Attention weight: how much this child counts in the phrase above it.";

// `tree` comes from figures.py. `name` is for the saved files.
export function makeFigure(tree, name, ...caption) {
  const figure = fromTemplate("figure");
  const frame = figure.querySelector(".frame");
  const svg = new DOMParser().parseFromString(tree.svg, "image/svg+xml").documentElement;
  const { width, height } = svg.viewBox.baseVal;
  // The browser would show a title only after a delay.
  for (const title of svg.querySelectorAll("title")) {
    title.parentNode.querySelector("text").dataset.tip = title.textContent;
    title.remove();
  }
  for (const weight of svg.querySelectorAll(".weight")) weight.dataset.tip = WEIGHT_TIP;
  figure.style.setProperty("--width", `${width}px`);
  frame.ariaLabel = tree.brackets;
  frame.append(svg);
  figure.querySelector("figcaption").append(...caption);

  const file = name.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-").match(/.{1,50}/u)[0] ?? "tree";
  const picture = new Blob([tree.svg], { type: "image/svg+xml" });
  onButtons(figure, {
    ...zooming(frame, svg, width),
    svg: () => download(picture, `${file}.svg`),
    png: () =>
      toPng(picture, width, height).then(
        (png) => download(png, `${file}.png`),
        () => notify(figure, "The browser cannot draw this PNG. Save the SVG."),
      ),
    brackets: () => copy(figure, tree.brackets, "Copied the brackets."),
    latex: () => copy(figure, tree.latex, "Copied. It needs \\usepackage{forest}."),
  });
  return figure;
}

function zooming(frame, svg, width) {
  const fit = () => {
    frame.classList.remove("zoomed");
    svg.style.width = `min(100%, ${width * LARGEST_FIT}px)`;
  };
  // What is at the point (x, y) of the window stays there. By default that is the frame's middle.
  const zoom = (factor, x, y) => {
    const view = frame.getBoundingClientRect(), before = svg.getBoundingClientRect();
    x ??= view.left + view.width / 2;
    y ??= view.top + view.height / 2;
    const smallest = Math.min(width, view.width) / 2;
    frame.classList.add("zoomed");
    svg.style.width = `${Math.max(smallest, Math.min(before.width * factor, width * LARGEST))}px`;
    const after = svg.getBoundingClientRect(), grown = after.width / before.width;
    frame.scrollBy(after.left + (x - before.left) * grown - x, after.top + (y - before.top) * grown - y);
  };
  const actions = { fit, in: () => zoom(ZOOM_STEP), out: () => zoom(1 / ZOOM_STEP) };
  const keys = { "+": actions.in, "=": actions.in, "-": actions.out, 0: fit };
  frame.onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey) keys[event.key]?.();
  };
  // A pinch on a touchpad arrives as the wheel with Ctrl.
  frame.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), event.clientX, event.clientY);
  };
  frame.onpointermove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1 && svg.contains(event.target)) {
      frame.scrollBy(-event.movementX, -event.movementY);
    }
  };
  fit();
  return actions;
}

async function toPng(picture, width, height) {
  const image = element("img", { src: URL.createObjectURL(picture) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(PNG_SCALE, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_AREA / width / height));
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => canvas.toBlob((png) => (png ? resolve(png) : reject())));
}

function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function copy(figure, text, success) {
  try {
    await navigator.clipboard.writeText(text);
    notify(figure, success);
  } catch {
    // Browsers keep the clipboard from a page that comes over plain HTTP from another computer.
    const box = Object.assign(figure.querySelector(".by-hand"), { value: text, hidden: false });
    box.focus();
    box.select();
    notify(figure, "The text is selected below. Press Ctrl+C.");
  }
}

function notify(figure, text) {
  const notice = figure.querySelector(".notice");
  notice.value = text;
  clearTimeout(notice.timer);
  notice.timer = setTimeout(() => (notice.value = ""), 4000);
}
