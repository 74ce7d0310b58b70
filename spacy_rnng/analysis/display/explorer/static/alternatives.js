// The likeliest trees, and one of them beside the best with their differences marked.

import { makeFigure } from "./figure.js";
import { element, errorMessage, filler, fromTemplate, phraseChip } from "./support.js";

export async function alternativesView(sentence) {
  const { alternatives } = await sentence.ask("alternatives");
  if (alternatives.length < 2) {
    return element("p", { className: "quiet" }, "The search found only one tree for this sentence.");
  }
  const view = fromTemplate("alternatives");
  const fill = filler(view.querySelector(".pair"));
  const linked = Number(sentence.choice("alternative")) - 1;
  const chosen = linked > 0 && linked in alternatives ? linked : 1;

  async function adopt(rank) {
    try {
      await sentence.correct(rank ? { adopt: [alternatives[rank].phrases, alternatives[0].phrases] } : null);
      await sentence.turnTo("tree");
    } catch (error) {
      view.querySelector(":scope > .error")?.remove();
      view.prepend(errorMessage(error));
    }
  }

  const compare = (rank) =>
    fill(async () => {
      const { figures } = await sentence.ask("comparison", { rank });
      return [0, rank].map((shownRank, side) => {
        const caption = element("b", {}, `Tree ${shownRank + 1}`);
        const use = element("button", { onclick: () => adopt(shownRank) }, `Use tree ${shownRank + 1}`);
        return makeFigure(figures[side], `tree ${shownRank + 1} ${sentence.text}`, caption, ` ${alternatives[shownRank].percent} `, use);
      });
    });

  function chips(verb, phrases, numbers) {
    const found = numbers.map((number) => phraseChip(phrases[number], sentence.words));
    return found.length ? [element("span", { className: "quiet" }, verb), ...found] : [];
  }

  const rows = alternatives.map(({ phrases, probability, percent, added, removed }, rank) => {
    const name = `rank-${sentence.number}`;
    const radio = element("input", { type: "radio", name, checked: rank === chosen, disabled: rank === 0 });
    radio.onchange = () => {
      sentence.choose("alternative", rank + 1);
      compare(rank);
    };
    const share = element("span", { className: "share" }, percent);
    share.style.setProperty("--share", probability);
    const changes = rank ? [...chips("adds", phrases, added), ...chips("drops", alternatives[0].phrases, removed)] : ["the best"];
    return element("label", {}, radio, element("b", {}, rank + 1), share, element("span", { className: "changes" }, ...changes));
  });
  view.querySelector(".ranking").append(...rows);
  await compare(chosen);
  return view;
}
