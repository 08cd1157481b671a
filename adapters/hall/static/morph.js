// Make a node like a fresh one, in place, so that focus, selection, typed text and open details all stay.
const KEPT_ATTRIBUTES = new Set(["open", "aria-disabled"]);

export function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.hasAttribute("data-held")) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (KEPT_ATTRIBUTES.has(name) || node.getAttribute(name) === value) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const old = keyed(node);
  const wanted = keyed(fresh);
  for (const [key, child] of old) if (!wanted.has(key)) child.remove();
  let next = node.firstChild;
  for (const [key, child] of wanted) {
    const kept = old.get(key);
    if (kept) morph(kept, child);
    if (kept === next) next = next.nextSibling;
    else node.insertBefore(kept ?? child, next);
  }
}

// An element is known by its id, or else by its place among its like. Text is known by the element before it.
function keyed(parent) {
  const children = new Map();
  const counts = new Map();
  let before = "";
  for (const child of parent.childNodes) {
    const element = child.nodeType === Node.ELEMENT_NODE;
    const kind = element ? `${child.nodeName}#${child.getAttribute("id") ?? child.dataset.act}` : `after ${before}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const key = `${kind} ${counts.get(kind)}`;
    children.set(key, child);
    if (element) before = key;
  }
  return children;
}
