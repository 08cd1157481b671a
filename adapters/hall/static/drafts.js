// Save each keystroke of a review. Until the Hall has confirmed a save, the browser keeps it too.
import { address } from "./address.js";

const PREFIX = "draft ";
const { csrf } = document.getElementById("drafts").dataset;
const subject = () => document.getElementById("review")?.elements.subjects.value;
const unsaved = () => Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
let saving = Promise.resolve();

export function save(name, text) {
  localStorage[`${PREFIX}${subject()} ${name}`] = text;
  saving = saving.then(flush);
}

// Returns whether the Hall kept anything. What it could not take is tried again with the next save.
async function flush() {
  let kept = false;
  for (const [key, text] of unsaved()) {
    const [, subjects, name] = key.split(" ");
    const body = new URLSearchParams({ csrf, subjects, [name]: text });
    const request = { method: "POST", headers: { Accept: "application/json" }, body };
    const response = await fetch(address("/drafts"), request).catch(() => null);
    if (!response?.ok) continue;
    kept = (await response.json()).kept || kept;
    if (localStorage[key] === text) localStorage.removeItem(key);
  }
  return kept;
}

// A save that a reload overtook, or that a closed Hall never got, is missing from this page.
async function recover() {
  let lacking = false;
  for (const [key, text] of unsaved()) {
    const [, subjects, name] = key.split(" ");
    const field = subjects === subject() && document.getElementsByName(name)[0];
    if (field) field.value = text;
    else lacking = true;
  }
  if ((await flush()) && lacking) location.reload();
}

document.addEventListener("input", ({ target }) => target.form?.id === "review" && save(target.name, target.value));
saving = recover();
