// Signs in, and shows the page that the address names.

import { get, hasKey, setKey, signOut } from "./api.js";
import { askPage } from "./ask.js";
import { auditPage } from "./audit.js";
import { count, h, icon, show } from "./dom.js";
import { entriesPage } from "./entries.js";
import { importPage } from "./import.js";
import { qualityPage } from "./quality.js";
import { reviewPage } from "./review.js";
import { button, field, once, problem } from "./widgets.js";

const PAGES = {
  ask: ["Ask", askPage],
  entries: ["Entries", entriesPage],
  review: ["Review", reviewPage],
  import: ["Import", importPage],
  quality: ["Quality", qualityPage],
  audit: ["Audit", auditPage],
};

const main = document.getElementById("main");
let counts = null;

async function refreshCounts() {
  counts = await get("counts");
  const lines = [
    count(counts.entries, "entry", "entries"),
    count(counts.answers, "answer"),
    count(counts.categories, "category", "categories"),
  ];
  show(
    document.getElementById("status"),
    h(
      "ul",
      {},
      lines.map((text) => h("li", {}, text)),
    ),
    button("Sign out", signOut, ".quiet"),
  );
}

function showPage() {
  const [, wanted, query] = location.hash.match(/^#\/(\w+)(.*)$/) ?? [];
  const name = Object.hasOwn(PAGES, wanted) ? wanted : "ask";
  const [title, page] = PAGES[name];
  const links = Object.entries(PAGES).map(([key, [label]]) =>
    h("a", { href: `#/${key}`, "aria-current": key === name && "page" }, icon(key), label),
  );
  document.title = `${title} · askroute`;
  document.body.classList.remove("locked");
  show(document.getElementById("nav"), links);
  show(main, h(".stack", {}, page(Object.fromEntries(new URLSearchParams(query)), counts)));
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function showSignIn(message) {
  counts = null;
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const onsubmit = once(() => enter(key.value.trim()));
  document.body.classList.add("locked");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show(
    main,
    h(
      "form.card.stack.sign-in",
      { onsubmit },
      h("h1.row", {}, h("img", { src: "console/icon.svg", alt: "", width: 32, height: 32 }), "askroute"),
      field("Admin key", key, "The value of ASKROUTE_ADMIN_KEY, or the key that the server printed."),
      message && problem(message),
      h("button.primary", {}, "Sign in"),
    ),
  );
  key.focus();
}

async function enter(key) {
  // A key that no header could carry is wrong, but fetch would report it as a network fault.
  if (key) setKey(key.replace(/[^!-~]/g, "?"));
  try {
    await refreshCounts();
    showPage();
  } catch (error) {
    showSignIn(error.status === 401 ? "That is not the admin key." : error.message);
  }
}

function route() {
  const printedKey = location.hash.match(/^#key=(.+)$/)?.[1];
  if (printedKey) history.replaceState(null, "", "#/ask");
  if (counts && !printedKey) showPage();
  else if (printedKey || hasKey()) enter(printedKey);
  else showSignIn();
}

addEventListener("hashchange", route);
addEventListener("signedout", () => showSignIn());
// The counts are a courtesy: the page that made the change reports any trouble itself.
addEventListener("archivechanged", () => refreshCounts().catch(() => {}));
addEventListener("keydown", (event) => {
  const search = main.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    search.focus();
  }
});
route();
