// One sentence, its corrections and its four views. Each view is fetched when its tab is first opened.

import { alternativesView } from "./alternatives.js";
import { derivationView } from "./derivation.js";
import { stepsOf } from "./storage.js";
import { element, filler, fromTemplate, working } from "./support.js";
import { surprisalView } from "./surprisal.js";
import { treeView } from "./tree.js";

const VIEWS = { tree: treeView, alternatives: alternativesView, surprisal: surprisalView, derivation: derivationView };
// These show what the model makes of the sentence, whatever the user has corrected.
const UNCORRECTED = ["alternatives", "surprisal"];

// `given` comes from page.js. If it has `brackets`, the card starts with that tree.
export function makeCard(given) {
  const card = fromTemplate("sentence");
  card.querySelector("h2").textContent = given.text;
  const tabs = [...card.querySelectorAll("[role=tab]")];
  const panels = {}, fillers = {};
  const steps = stepsOf(given.model, given.words);
  let current, wanted = given.brackets;

  const sentence = {
    ...given,
    steps,
    corrected: () => ({ correction: steps.current() ? JSON.stringify(steps.current()) : "" }),
    // A gesture is one of corrections.py's, or null to go back to the model's tree.
    async correct(gesture) {
      const answer = gesture && (await given.ask("correct", { gesture: JSON.stringify(gesture), ...sentence.corrected() }));
      steps.add(answer?.correction ?? null);
      treeHasChanged();
    },
    move(by) {
      steps.move(by);
      treeHasChanged();
    },
    turnTo(name) {
      tabs.find((tab) => tab.name === name).focus();
      given.choose("view", name);
      return open(name);
    },
  };

  function treeHasChanged() {
    for (const name of ["tree", "derivation"].filter((name) => name !== current)) panels[name].replaceChildren();
    showMaker();
  }

  function showMaker() {
    const isCorrected = steps.current() && !UNCORRECTED.includes(current);
    card.querySelector(".maker").textContent = isCorrected ? `${given.model}, corrected by you` : given.model;
  }

  async function make(name) {
    if (!given.hasGenerative && name === "surprisal") {
      return [element("p", { className: "quiet" }, "This model has no generative part, so it gives no surprisal.")];
    }
    if (wanted && wanted !== (await given.ask("tree", sentence.corrected())).brackets) await sentence.correct({ write: [wanted] });
    wanted = null;
    return [await VIEWS[name](sentence)];
  }

  async function open(name) {
    current = Object.hasOwn(VIEWS, name) ? name : "tree";
    for (const tab of tabs) {
      tab.ariaSelected = tab.name === current;
      tab.tabIndex = tab.name === current ? 0 : -1;
      panels[tab.name].hidden = tab.name !== current;
    }
    showMaker();
    const shown = current, panel = panels[shown];
    if (panel.childElementCount && !panel.querySelector(":scope > .error")) return;
    panel.replaceChildren(working("Working…"));
    await fillers[shown](() => make(shown));
  }

  for (const [place, tab] of tabs.entries()) {
    const panel = element("div", { id: `${tab.name}-${given.number}`, role: "tabpanel", ariaLabel: tab.textContent });
    panels[tab.name] = card.appendChild(panel);
    fillers[tab.name] = filler(panel);
    tab.setAttribute("aria-controls", panel.id);
    tab.onclick = () => sentence.turnTo(tab.name);
    tab.onkeydown = (event) => {
      const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      sentence.turnTo(tabs.at(next % tabs.length).name);
    };
  }
  return { card, opened: open(given.choice("view")) };
}
