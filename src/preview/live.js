// Keeps the page in step with the files. It replaces only what has changed, so the reader's place stays.

const RETRY_MS = 1000;
const CONTAINERS = "body, main, article, .body, .index, .index > ul, details";

/** @type {WeakMap<Node, string>} Each node's markup as it was sent. A browser or its extensions may change it. */
const sent = new WeakMap();
let waiting = new AbortController();

/** @param {Node} node */
function markup(node) {
  return sent.get(node) ?? (node instanceof Element ? node.outerHTML : (node.textContent ?? ""));
}

/** @param {Element} element */
function remember(element) {
  for (const child of element.children) {
    if (child.matches(CONTAINERS)) remember(child);
    else sent.set(child, markup(child));
  }
}

/** @param {Node} node */
function keyOf(node) {
  const isContainer = node instanceof Element && node.matches(CONTAINERS);
  return isContainer ? `${node.tagName}#${node.id} ${node.querySelector(":scope > summary")?.textContent}` : markup(node);
}

/**
 * Gives `shown` the children of `wanted`, and keeps those that it has already.
 * @param {Element} shown
 * @param {Element} wanted
 */
function update(shown, wanted) {
  shown.className = wanted.className;
  if (wanted.hasAttribute("open")) shown.setAttribute("open", "");
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...shown.childNodes].reverse()) {
    if (!(node instanceof Element)) node.remove();
    else spare.set(keyOf(node), spare.get(keyOf(node)) ?? []).get(keyOf(node))?.push(node);
  }
  const nodes = [...wanted.childNodes].map((node) => {
    const kept = spare.get(keyOf(node))?.pop();
    if (kept instanceof Element && node instanceof Element && kept.matches(CONTAINERS)) update(kept, node);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  /** @type {ChildNode | null} */
  let next = shown.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else shown.insertBefore(node, next);
  }
}

/**
 * Holds the first block in view that outlives `change` where it is. Not every browser does that by itself.
 * @param {() => void} change
 */
function keepingPlace(change) {
  const blocks = [...document.querySelectorAll(".body > *")];
  const places = blocks.map((block) => ({ block, top: block.getBoundingClientRect().top }));
  const isAtTop = scrollY === 0;
  change();
  const held = places.find(({ block, top }) => top >= 0 && top < innerHeight && block.isConnected);
  if (held && !isAtTop) scrollBy(0, held.block.getBoundingClientRect().top - held.top);
}

async function refresh() {
  const address = location.pathname;
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  if (address !== location.pathname) return;
  const last = document.querySelector("article");
  // While the file cannot be read, its last page stays below the reason.
  if (last && !page.querySelector("article")) {
    last.classList.add("stale");
    page.querySelector("main")?.append(last.cloneNode(true));
    page.body.classList.add("broken");
  }
  remember(page.body);
  keepingPlace(() => update(document.body, page.body));
  document.title = page.title;
  document.documentElement.dataset.version = page.documentElement.dataset.version;
}

// A browser has six connections for all its tabs, so a tab that is hidden gives up its own.
async function follow() {
  waiting.abort();
  waiting = new AbortController();
  const { signal } = waiting;
  while (!signal.aborted && !document.hidden) {
    try {
      const answer = await fetch(`/_saves?version=${document.documentElement.dataset.version}`, { signal });
      if (!answer.ok) throw new Error(answer.statusText);
      await refresh();
    } catch {
      if (signal.aborted) return;
      document.body.classList.add("stopped");
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest(".switch a");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.href);
  refresh().catch(() => location.reload());
});
document.addEventListener("visibilitychange", follow);
remember(document.body);
follow();
