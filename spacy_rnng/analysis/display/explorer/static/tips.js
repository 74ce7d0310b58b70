// One tooltip, for whatever has `data-tip` and is under the pointer or has the focus.

const tip = document.getElementById("tip");
const MARGIN = 8;

function show(event) {
  const target = event.target.closest?.("[data-tip]");
  tip.hidden = !target;
  if (!target) return;
  tip.textContent = target.dataset.tip;
  tip.style.left = "0";
  const { left, width, top, bottom } = target.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  const above = top - tip.offsetHeight - MARGIN;
  tip.style.left = `${Math.max(MARGIN, Math.min(left + (width - tip.offsetWidth) / 2, furthest))}px`;
  tip.style.top = `${above < 0 ? bottom + MARGIN : above}px`;
}

export function startTips() {
  addEventListener("pointerover", show);
  addEventListener("focusin", show);
  addEventListener("wheel", () => (tip.hidden = true), { passive: true });
  addEventListener("keydown", () => (tip.hidden = true));
}
