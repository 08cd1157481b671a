// Keep the page up to date, and ring for each new candidate or question.
import { address } from "./address.js";
import { alarm } from "./alarms.js";
import { morph } from "./morph.js";

const SETTLE_MS = 700;
const CHARACTERS_PER_MS = 200; // A page with a long diff rests longer between refreshes.
let shownVersion = null;
let rungUpTo = null;
let restUntil = 0;
let asking = false;

async function beat() {
  if (asking) return;
  asking = true;
  try {
    const poll = await (await get(address("/poll"), { Accept: "application/json" })).json();
    ring(poll);
    if ("live" in document.body.dataset && !document.hidden && poll.version !== shownVersion && (await refresh())) {
      shownVersion = poll.version;
    }
    alarm("link", "");
  } catch (error) {
    const cause = error instanceof TypeError ? "The Hall is closed." : error.message;
    alarm("link", `${cause} This page is not up to date.`, "warn");
  } finally {
    asking = false;
  }
}

async function get(url, headers) {
  const response = await fetch(url, { headers });
  if (response.status === 403) throw new Error("The Hall was started anew: sign in with its link.");
  if (!response.ok) throw new Error("The Hall cannot answer: reload to see why.");
  return response;
}

async function refresh() {
  if (performance.now() < restUntil) return false;
  const text = await (await get(location.href, { "X-Live": "1" })).text();
  restUntil = performance.now() + text.length / CHARACTERS_PER_MS;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (document.querySelector("[aria-busy]")) return false;
  // A stamp is for the commit that was read, so a diff is never swapped under its reader.
  const [pinned, offered] = [document, fresh].map((page) => page.getElementById("main").dataset.pin);
  if (pinned && offered && pinned !== offered) {
    const changed = pinned.startsWith("pln_") ? "The plan has changed" : pinned.startsWith("msn_") ? "The candidate was replaced" : "The work has moved on";
    alarm("pin", `${changed}. Reload to read the new one.`, "warn");
    return true;
  }
  const before = new Map([...document.querySelectorAll("form[data-act]")].map((form) => [form, aim(form)]));
  for (const id of ["top", "main"]) morph(document.getElementById(id), fresh.getElementById(id));
  for (const form of document.querySelectorAll("form[data-act]")) if (before.get(form) !== aim(form)) settle(form);
  return true;
}

const aim = (form) => `${new FormData(form).getAll("subjects")} ${Math.round(form.getBoundingClientRect().top)}`;

// A button that has just moved, or changed its subject, must not take a click that was meant for another.
function settle(form) {
  const button = form.querySelector("button");
  button.ariaDisabled = "true";
  setTimeout(() => (button.ariaDisabled = null), SETTLE_MS);
}

function ring({ bell, waiting }) {
  document.title = (bell ? `(${bell}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  const news = rungUpTo === null ? [] : waiting.filter(({ at }) => at > rungUpTo);
  rungUpTo = [rungUpTo ?? "", waiting[0]?.at ?? ""].sort().pop();
  if (window.Notification?.permission !== "granted") return;
  for (const { id, at, title, brain, question } of news) {
    // The tag makes one notification of those from several tabs.
    const heading = `${question ? "An agent asks you" : "A candidate waits"} in ${brain}`;
    new Notification(heading, { body: question ?? title, tag: `${id} ${at}` }).onclick = () => {
      window.focus();
      location.assign(address(`/missions/${id}`));
    };
  }
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-ring]")) return;
  await Notification.requestPermission();
  document.documentElement.classList.toggle("can-ring", Notification.permission === "default");
});
document.addEventListener("visibilitychange", beat);
new Worker(address("/static/clock.js")).onmessage = beat;
beat();
