// The controls that correct a tree: a small form at what is selected, the steps, and Accept.

import { accept, acceptance } from "./accepted.js";
import { makeSelector } from "./selection.js";
import { element, onButtons, phraseChip } from "./support.js";

// `attempt` runs an action and then draws the tree again. Returns a function that takes each new tree.
export function startEditing(view, sentence, attempt) {
  const { steps, words } = sentence;
  const [form, source] = view.querySelectorAll("form");
  const button = (name) => view.querySelector(`button[name=${name}]`);
  const input = form.elements.label;
  input.setAttribute("list", (form.querySelector("datalist").id = `labels-${sentence.number}`));
  let tree, selected;

  const correct = (gesture) => attempt(() => sentence.correct(gesture));
  const move = (by) => steps.canMove(by) && attempt(() => sentence.move(by));
  const folded = () => sentence.choice("fold").split(" ").filter(Boolean);
  const keyOf = ({ number, start, end }) => `${tree.phrases[number][0]}:${start}-${end}`;

  function reject({ kind, number }) {
    if (kind === "phrase") correct({ reject: [number] });
    if (kind === "empty") correct({ remove: [number] });
  }

  function fold(selection) {
    if (selection.kind !== "phrase") return;
    const key = keyOf(selection), others = folded().filter((other) => other !== key);
    attempt(() => sentence.choose("fold", (folded().includes(key) ? others : [...others, key]).join(" ")));
  }

  function openForm(selection, anchor) {
    const { kind, number } = (selected = selection);
    const phrase = kind === "phrase" && tree.phrases[number];
    input.value = input.defaultValue = phrase ? [phrase[0], ...phrase[3]].join("-") : kind === "tag" ? tree.tags[number] : "";
    input.hidden = button("apply").hidden = kind === "empty";
    input.required = kind === "phrase" || kind === "tag";
    form.ariaLabel = selector.nameOf(selection);
    form.querySelector("datalist").replaceChildren(...(kind === "tag" ? sentence.tags : sentence.labels).map((name) => new Option(name)));
    button("apply").textContent = kind === "words" ? "Make a phrase" : "Rename";
    button("wrong").hidden = !phrase && kind !== "empty";
    button("fold").hidden = !phrase;
    if (phrase) button("fold").textContent = folded().includes(keyOf(selection)) ? "Unfold" : "Fold";
    form.hidden = false;
    const around = view.getBoundingClientRect(), { left, top, bottom } = anchor.getBoundingClientRect();
    form.style.left = "0";
    form.style.left = `${Math.max(0, Math.min(left - around.left - 8, around.width - form.offsetWidth))}px`;
    // Above a label, so as not to cover its phrase.
    form.style.top = `${(phrase || kind === "tag" ? top - form.offsetHeight - 4 : bottom + 4) - around.top}px`;
    (input.hidden ? button("wrong") : input).focus();
    input.select();
  }

  function closeForm() {
    form.hidden = true;
    selector.focus();
  }

  const selector = makeSelector(view, words, { Enter: openForm, Delete: reject, Backspace: reject, f: fold });
  form.onsubmit = (event) => {
    event.preventDefault();
    const { kind, number, start, end } = selected, label = input.value;
    closeForm();
    if (kind === "words") correct({ group: [start, end, label] });
    else if (label !== input.defaultValue) correct({ [kind === "tag" ? "retag" : "relabel"]: [number, label] });
  };
  form.addEventListener("keydown", (event) => event.key === "Escape" && closeForm());
  // Before the selector hears of it, so that a drag starts with the form closed.
  document.addEventListener("pointerdown", (event) => {
    if (form.hidden || form.contains(event.target)) return;
    form.hidden = true;
    selector.clear();
  }, { capture: true });
  source.onsubmit = async (event) => {
    event.preventDefault();
    source.hidden = await correct({ write: [source.elements.brackets.value] });
  };
  view.onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.target.form) return;
    const by = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    if (!by) return;
    event.preventDefault();
    move(by);
  };
  onButtons(view, {
    wrong: () => (closeForm(), reject(selected)),
    fold: () => (closeForm(), fold(selected)),
    undo: () => move(-1),
    redo: () => move(1),
    reset: () => steps.current() && attempt(() => sentence.correct(null)),
    source: () => (source.hidden = !source.hidden) || source.elements.brackets.focus(),
    accept: () => acceptance({ words, brackets: tree.brackets }) === "this" || attempt(() => accept({ words, brackets: tree.brackets })),
  });

  function showAcceptance() {
    const state = acceptance({ words, brackets: tree.brackets });
    button("accept").textContent = { none: "Accept", this: "Accepted ✓", another: "Accept instead" }[state];
    button("accept").ariaDisabled = state === "this";
  }
  button("accept").addEventListener("refresh", showAcceptance);

  return (answer) => {
    tree = answer;
    selector.use(tree);
    form.hidden = true;
    source.elements.brackets.value = tree.brackets;
    // Unlike a disabled button, these keep the focus.
    button("undo").ariaDisabled = !steps.canMove(-1);
    button("redo").ariaDisabled = !steps.canMove(1);
    button("reset").ariaDisabled = !steps.current();
    const { required = [], forbidden = [] } = steps.current() ?? {};
    const chips = required.length === tree.phrases.length ? ["all of this tree's phrases"] : required.map((demand) => phraseChip(demand, words));
    chips.push(...forbidden.map((phrase) => phraseChip(phrase, words, "no ")));
    view.querySelector(".demands").replaceChildren(...(chips.length ? [element("span", { className: "quiet" }, "You asked for"), ...chips] : []));
    showAcceptance();
  };
}
