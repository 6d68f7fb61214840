// Browse, search and edit the entries. The server pages them, so an archive's size does not matter.

import { get } from "./api.js";
import { count, h } from "./dom.js";
import { addEntries, downloadEntries, editAnswer, editQuestion } from "./forms.js";
import {
  button,
  debounce,
  empty,
  entriesLink,
  heading,
  loader,
  once,
  pathBadge,
  waiting,
} from "./widgets.js";

const PAGE_SIZE = 50;

/** The categories as nested `{path, entries, children}`, each counting those below it. */
function categoryTree({ separator, categories }) {
  const root = { path: "", entries: 0, children: new Map() };
  for (const [path, entries] of Object.entries(categories)) {
    let node = root;
    for (const level of path.split(separator)) {
      const within = node === root ? level : node.path + separator + level;
      if (!node.children.has(level))
        node.children.set(level, { path: within, entries: 0, children: new Map() });
      node = node.children.get(level);
      node.entries += entries;
    }
  }
  return root;
}

/** Neighbouring entries that share an answer, or have none. */
function runsOf(entries) {
  const runs = [];
  for (const entry of entries) {
    if (runs.length && runs.at(-1)[0].answer_id === entry.answer_id) runs.at(-1).push(entry);
    else runs.push([entry]);
  }
  return runs;
}

export function entriesPage(query, counts) {
  const filter = { text: query.text, category: query.category, answer_id: query.answer_id };
  let offset = Number(query.offset) || 0;
  const list = h(".stack", {}, waiting());
  const tree = h("nav", { "aria-label": "Categories" });

  async function go(changes, from = 0) {
    Object.assign(filter, changes);
    offset = from;
    history.replaceState(null, "", entriesLink({ ...filter, offset }));
    await showList();
  }

  /** Drawing replaces the focused control, so the focus goes to its successor, or to the page. */
  async function keepingFocus(draw) {
    const key = document.activeElement.dataset.key;
    await draw();
    if (document.activeElement !== document.body) return;
    const successor = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
    (successor ?? document.querySelector("main")).focus({ preventScroll: true });
  }

  const control = (selector, key, work, ...label) =>
    h(selector, { type: "button", "data-key": key, onclick: once(() => keepingFocus(work)) }, label);

  const editing = (open) => async () => {
    if (await open()) await Promise.all([showList(), showTree()]);
  };

  function answerCard(run) {
    const [{ answer_id: id, answer_text: text, category }] = run;
    const questions = run.map((entry) =>
      h(
        "li",
        {},
        control(
          "button.choice.line",
          entry.id,
          editing(() => editQuestion(entry)),
          h("span.clamp", {}, entry.question),
          (!id || entry.category !== category) && pathBadge(entry.category),
        ),
      ),
    );
    const header = h(
      "header.row.apart",
      {},
      h(
        ".grow.stack.tight",
        {},
        category && h("p", {}, pathBadge(category)),
        h("p.clamp", {}, text ?? h("code", {}, id)),
      ),
      h(
        ".row",
        {},
        control(
          "button.quiet",
          `add ${id}`,
          editing(() => addEntries({ category, answerId: id })),
          "Add question",
        ),
        control(
          "button.quiet",
          `edit ${id}`,
          editing(() => editAnswer(id)),
          "Edit answer",
        ),
      ),
    );
    return h("article.card.flush.entry", {}, id && header, h("ul", {}, questions));
  }

  function pager(total) {
    const turn = (label, to) => {
      const work = () => go({}, to).then(() => scrollTo(0, 0));
      return Object.assign(control("button", label, work, label), {
        disabled: to <= -PAGE_SIZE || to >= total,
      });
    };
    const range = [offset + 1, Math.min(offset + PAGE_SIZE, total)]
      .map((n) => n.toLocaleString("en"))
      .join("–");
    return h(
      ".row.apart",
      {},
      h("span.muted.small", { role: "status" }, `${range} of ${count(total, "entry", "entries")}`),
      total > PAGE_SIZE &&
        h(".row", {}, turn("Previous", offset - PAGE_SIZE), turn("Next", offset + PAGE_SIZE)),
    );
  }

  const showList = loader(list, async function page() {
    offset = Math.max(offset, 0);
    const { total, entries } = await get("entries", { ...filter, offset, limit: PAGE_SIZE });
    if (total && !entries.length) {
      offset = Math.floor((total - 1) / PAGE_SIZE) * PAGE_SIZE;
      return page();
    }
    const showAll = button("Show all", () => go({ answer_id: null }), ".quiet");
    return [
      filter.answer_id && h(".notice.row.apart", {}, "Showing one answer's questions.", showAll),
      total
        ? [runsOf(entries).map(answerCard), pager(total)]
        : empty("No entries", "Nothing stored fits this search."),
    ];
  });

  const showTree = loader(tree, async () => {
    const categories = await get("categories");
    const chosen = filter.category ?? "";
    const item = (name, { path, entries, children }) => {
      const choose = () => Promise.all([go({ category: path, answer_id: null }), showTree()]);
      const size = entries && h("span.muted.small", {}, entries.toLocaleString("en"));
      const link = control("button.choice.line", `category ${path}`, choose, h("span", {}, name), size);
      if (path === chosen) link.ariaCurrent = "true";
      const open = (chosen + categories.separator).startsWith(path + categories.separator);
      return h("li", {}, link, open && children?.size > 0 && h("ul", {}, items(children)));
    };
    const items = (nodes) => [...nodes].sort(([a], [b]) => a.localeCompare(b)).map((pair) => item(...pair));
    return h("ul", {}, item("All", { path: "" }), items(categoryTree(categories).children));
  });

  const search = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search questions and answers",
    value: filter.text,
    oninput: debounce(() => search.isConnected && go({ text: search.value })),
  });
  const wide = matchMedia("(min-width: 1001px)").matches;
  const categories = h("details.card.categories", { open: wide }, h("summary", {}, "Categories"), tree);

  showList();
  showTree();
  return [
    heading(
      "Entries",
      "Choose a question to edit it. Changes take effect at once.",
      button("Export", downloadEntries),
      button(
        "New entry",
        editing(() => addEntries({ category: filter.category })),
        ".primary",
      ),
    ),
    h(".browse", {}, counts.categories > 0 && categories, h(".stack.found", {}, search, list)),
  ];
}
