// Open a comment under a line whose number is clicked. With Shift, stretch the last comment to that line.
import { save } from "./drafts.js";

let last = null;

function numbered(table, side, number) {
  const column = side === "old" ? 0 : 1;
  return [...table.rows].find((row) => !row.id && row.cells[column].textContent === String(number));
}

function open(table, side, first, end) {
  const name = `comment:${table.dataset.file}:${side}:${first}:${end}`;
  if (!document.getElementById(name)) {
    const row = document.getElementById("comment-row").content.firstElementChild.cloneNode(true);
    row.id = row.querySelector("textarea").name = name;
    row.querySelector("b").textContent = `${side === "old" ? "Old line" : "Line"}${end > first ? `s ${first}–${end}` : ` ${end}`}`;
    numbered(table, side, end).after(row);
  }
  return document.getElementById(name).querySelector("textarea");
}

function move(from, to) {
  if (from === to) return;
  to.value = [to.value, from.value].filter(Boolean).join("\n\n");
  save(to.name, to.value);
  save(from.name, "");
  from.closest("tr").remove();
}

// A live update would take away the rows that the Hall does not know of yet.
const hold = (table) => table?.setAttribute("data-held", "");

document.addEventListener("click", ({ target, shiftKey }) => {
  const table = target.closest("table[data-file]");
  if (!table || !target.matches("td:not(:last-child)")) return;
  const row = target.parentElement;
  const stretches = shiftKey && last?.table === table && last.field.isConnected;
  const side = stretches ? last.side : row.matches(".del") ? "old" : "new";
  const number = Number(row.cells[side === "old" ? 0 : 1].textContent);
  if (!number) return;
  const from = stretches ? last.from : number;
  hold(table);
  const field = open(table, side, Math.min(from, number), Math.max(from, number));
  if (stretches) move(last.field, field);
  last = { table, side, from, field };
  field.focus();
});
document.addEventListener("input", ({ target }) => hold(target.closest("table[data-file]")));
