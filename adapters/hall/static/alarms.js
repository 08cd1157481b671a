// Messages from the page's own script. Each kind has at most one, and it is only ever text.
export function alarm(kind, text, tone = "bad") {
  const shown = document.querySelector(`[data-alarm="${kind}"]`);
  if (shown?.textContent === text) return;
  shown?.remove();
  if (!text) return;
  const notice = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  notice.dataset.alarm = kind;
  document.getElementById("notices").append(notice);
}
