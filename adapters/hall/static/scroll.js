// A press loads its page anew. Bring the reader back to where they were, with the same details open.
import { address } from "./address.js";

const foldable = () => [...document.querySelectorAll("details[id]")];

function remember(page) {
  const open = Object.fromEntries(foldable().map((each) => [each.id, each.open]));
  sessionStorage.place = JSON.stringify({ page, top: scrollY, open });
}

function restore({ page, top, open }) {
  // A refusal or a wait lies between the press and its page, to which its link leads back.
  if (/\/(acts|outcomes)\/[^/]+$/.test(location.pathname)) return;
  sessionStorage.removeItem("place");
  if (page !== location.href) return;
  for (const each of foldable()) each.open = open[each.id] ?? each.open;
  scrollTo(0, top);
}

document.addEventListener("submit", ({ target: { elements } }) => elements.back && remember(address(elements.back.value)));
document.addEventListener("click", ({ target }) => target.matches("a[data-stays]") && remember(target.href));
if (sessionStorage.place) restore(JSON.parse(sessionStorage.place));
