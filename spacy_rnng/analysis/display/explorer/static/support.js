// Making elements, and asking the server. Users' text only ever enters the page as text nodes.

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

// Calls the function of each button's name when it is clicked.
export function onButtons(parent, actions) {
  for (const [name, action] of Object.entries(actions)) {
    parent.querySelector(`button[name=${name}]`).addEventListener("click", action);
  }
}

// A phrase's label and its words, or the first and last of many.
export function phraseChip([label, start, end], words, prefix = "") {
  const shown = end - start > 7 ? [...words.slice(start, start + 3), "…", ...words.slice(end - 3, end)] : words.slice(start, end);
  return element("span", { className: "chip" }, element("b", {}, `${prefix}${label || "phrase"}`), " ", shown.join(" "));
}

export function errorMessage(error) {
  return element("p", { className: "error", role: "alert" }, error.message);
}

export function working(text) {
  return element("p", { className: "working waiting" }, text);
}

export async function ask(name, fields = {}, signal = undefined) {
  let answer;
  try {
    const body = new URLSearchParams(fields);
    answer = await (await fetch(`api/${name}`, { method: "POST", body, signal })).json();
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is “spacy rnng serve” still running?");
  }
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// A function that fills `parent` with what `make` gives. Only its latest call has any effect.
export function filler(parent) {
  let latest;
  return async (make) => {
    const call = (latest = Symbol());
    parent.ariaBusy = "true";
    const children = await make().catch((error) => [errorMessage(error)]);
    if (call !== latest) return;
    parent.replaceChildren(...children);
    parent.ariaBusy = "false";
  };
}

export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
