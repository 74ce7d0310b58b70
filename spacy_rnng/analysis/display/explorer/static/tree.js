// The best tree, with switches for what it shows, a legend and the meanings of its labels.

import { makeFigure } from "./figure.js";
import { element, errorMessage, fromTemplate } from "./support.js";

export async function treeView(sentence) {
  const view = fromTemplate("tree");
  const switches = view.querySelector(".switches");
  const boxes = [...switches.querySelectorAll("input")];
  const hidden = () => boxes.filter((box) => !box.checked && !box.disabled).map((box) => box.name).join();
  for (const box of boxes) box.checked = !sentence.choices.hide.split(",").includes(box.name);

  async function draw() {
    const hide = hidden();
    const { figure, has } = await sentence.ask("tree", { hide });
    if (hide !== hidden()) return;
    for (const box of boxes.filter((box) => !has[box.name])) {
      Object.assign(box, { disabled: true, checked: false });
      box.parentNode.dataset.tip = "This model does not give them.";
    }
    const focused = boxes.find((box) => box === document.activeElement);
    for (const old of view.querySelectorAll("figure, .error")) old.remove();
    view.prepend(makeFigure(figure, sentence.text, switches));
    focused?.focus({ preventScroll: true });

    const isShown = Object.fromEntries(boxes.map((box) => [box.name, box.checked]));
    isShown.traces &&= view.querySelector("text.empty") !== null;
    for (const entry of view.querySelectorAll("[data-for]")) entry.hidden = !isShown[entry.dataset.for];
    const entries = figure.meanings.map(([label, meaning]) =>
      element("div", {}, element("dt", {}, label), element("dd", {}, meaning)),
    );
    view.querySelector(".meanings").replaceChildren(...entries);
    view.querySelector("details").hidden = !entries.length;
  }

  switches.onchange = () => {
    sentence.choose({ hide: hidden() });
    draw().catch((error) => view.prepend(errorMessage(error)));
  };
  await draw();
  return view;
}
