// One sentence and its four views. Each is fetched when its tab is first opened.

import { alternativesView } from "./alternatives.js";
import { derivationView } from "./derivation.js";
import { element, filler, fromTemplate, working } from "./support.js";
import { surprisalView } from "./surprisal.js";
import { treeView } from "./tree.js";

const VIEWS = { tree: treeView, alternatives: alternativesView, surprisal: surprisalView, derivation: derivationView };
const NEEDS_GENERATIVE = ["alternatives", "surprisal"];

export function makeCard(sentence) {
  const card = fromTemplate("sentence");
  card.querySelector("h2").textContent = sentence.text;
  const tabs = [...card.querySelectorAll("[role=tab]")];
  const panels = new Map();

  async function make(name) {
    if (!sentence.hasGenerative && NEEDS_GENERATIVE.includes(name)) {
      return [element("p", { className: "quiet" }, `This model has no generative part, so it gives no ${name}.`)];
    }
    return [await VIEWS[name](sentence)];
  }

  async function open(name) {
    const chosen = tabs.find((tab) => tab.name === name) ?? tabs[0];
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      panels.get(tab).hidden = tab !== chosen;
    }
    const panel = panels.get(chosen);
    if (panel.childElementCount && !panel.querySelector(":scope > .error")) return;
    panel.replaceChildren(working("Working…"));
    await filler(panel)(() => make(chosen.name));
  }

  for (const [place, tab] of tabs.entries()) {
    const panel = element("div", { id: `${tab.name}-${sentence.number}`, role: "tabpanel", ariaLabel: tab.textContent });
    panels.set(tab, card.appendChild(panel));
    tab.setAttribute("aria-controls", panel.id);
    tab.onclick = () => {
      sentence.choose({ view: tab.name });
      open(tab.name);
    };
    tab.onkeydown = (event) => {
      const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      tabs.at(next % tabs.length).focus();
      tabs.at(next % tabs.length).click();
    };
  }
  return { card, opened: open(sentence.choices.view) };
}
