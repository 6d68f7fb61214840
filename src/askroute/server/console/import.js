// Import a file: see how it will be read, map its columns, and only then add it.

import { change, send } from "./api.js";
import { count, h, icon, show } from "./dom.js";
import { button, clamped, field, heading, loader, pathBadge, problem, table, waiting } from "./widgets.js";

const ROLES = [
  ["question", "Question"],
  ["answer", "Answer"],
  ["category", "Category"],
  ["category", "Subcategory"],
  ["answer_id", "Answer id"],
];

/** The server's messages name command-line options. Here each has a control. */
const inOurWords = (message) =>
  message
    .replace(/(Name one with|Correct) --column (\w+)=.*?\.(?= If |$)/, "Choose the $2 column above.")
    .replace("pass --no-header", "tick “The first row is data”")
    .replace("pass --skip-bad-rows", "tick “Skip rows that cannot be read”")
    .replace("--history", "“These are past tickets”")
    .replace("--allow-personal-details", "“Serve answers that hold personal details”")
    .replace("--encoding ", "");

function skippedRows({ skipped, skipped_rows: rows }) {
  if (!skipped) return null;
  return h(
    ".stack.tight",
    {},
    h("p.notice.warn", {}, `${count(skipped, "row")} left out`),
    table(
      ["Where", "Why"],
      rows.map((row) => [`${row.unit}\u00a0${row.line}`, row.reason]),
    ),
  );
}

function importer(file) {
  const selects = ROLES.map(() => h("select"));
  const [noHeader, skip, history, personal] = Array.from({ length: 4 }, () =>
    h("input", { type: "checkbox" }),
  );
  const encoding = h("input", { placeholder: "Automatic" });
  const mapping = h(
    ".fields",
    { hidden: true },
    ROLES.map(([, label], at) => field(label, selects[at])),
  );
  const override = h("label.check", { hidden: true }, personal, "Serve answers that hold personal details");
  const outcome = h(".stack", { "aria-live": "polite" });

  const query = () => ({
    name: file.name,
    column: ROLES.flatMap(([role], at) => (selects[at].value ? [`${role}=${selects[at].value}`] : [])),
    no_header: noHeader.checked,
    skip_bad_rows: skip.checked,
    history: history.checked,
    allow_personal_details: personal.checked,
    encoding: encoding.value.trim(),
  });

  function offerColumns({ header, columns }) {
    const used = Object.fromEntries(Object.entries(columns).map(([role, names]) => [role, [names].flat()]));
    mapping.hidden = !header.length;
    ROLES.forEach(([role], at) => {
      const chosen = selects[at].value;
      const found = used[role]?.shift();
      const options = header
        .filter(Boolean)
        .map((name) => h("option", { value: name, selected: name === chosen }, name));
      show(
        selects[at],
        h("option", { value: "" }, found && !chosen ? `✓ ${found}` : "Automatic"),
        options,
      );
    });
  }

  async function commit() {
    const result = await change("POST", "import", { query: query(), file });
    const said = history.checked
      ? `Learned from ${count(result.tickets, "ticket")}.`
      : `Added ${count(result.added, "entry", "entries")}. ${result.updated} updated, ${result.unchanged} already stored.`;
    const next = h(
      "a",
      { href: history.checked ? "#/review" : "#/entries" },
      history.checked ? "Review the rest" : "See the entries",
    );
    show(card, h("p.notice.good", { role: "status" }, said), skippedRows(result), h("p", {}, next));
    next.focus();
  }

  const showPreview = loader(outcome, async () => {
    show(outcome, waiting("Reading the file…"));
    const preview = await send("POST", "import", { query: { ...query(), dry_run: true }, file });
    offerColumns(preview);
    if (preview.problem?.includes("--allow-personal-details")) override.hidden = false;
    if (preview.problem) return problem(inOurWords(preview.problem));
    const found = history.checked ? count(preview.found, "ticket") : count(preview.found, "entry", "entries");
    const rows = preview.sample.map((entry) => [
      clamped(entry.question),
      clamped(entry.answer_text ?? entry.answer_id),
      pathBadge(entry.category),
    ]);
    const repeats = preview.duplicates ? ` ${count(preview.duplicates, "repeated row")} merged.` : "";
    return [
      h(
        ".row",
        {},
        button(`Import ${found}`, commit, ".primary"),
        h("span.small.muted", {}, `Nothing has changed yet.${repeats}`),
      ),
      skippedRows(preview),
      table(["Question", history.checked ? "Reply (never served)" : "Answer", "Category"], rows),
    ];
  });

  const onchange = ({ target }) => {
    // These two change what the columns are called.
    if (target === noHeader || target === encoding) for (const select of selects) select.value = "";
    showPreview();
  };
  const card = h(
    "section.card.stack",
    { onchange },
    h("h2", {}, file.name),
    mapping,
    h(
      ".fields",
      {},
      h(
        ".stack.tight.wide",
        {},
        h("label.check", {}, noHeader, "The first row is data"),
        h("label.check", {}, skip, "Skip rows that cannot be read"),
        override,
        h(
          "label.check",
          {},
          history,
          "These are past tickets: learn from them, but never serve their replies",
        ),
      ),
      field("Encoding", encoding),
    ),
    outcome,
  );
  showPreview();
  return card;
}

export function importPage() {
  const chosen = h("div");
  function choose(file) {
    if (!file) return;
    drop.classList.add("used");
    show(chosen, importer(file));
  }
  const picker = h("input.unseen", {
    type: "file",
    onchange() {
      choose(picker.files[0]);
      picker.value = "";
    },
  });
  const dragging = (event) => {
    event.preventDefault();
    drop.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") choose(event.dataTransfer.files[0]);
  };
  const drop = h(
    "label.drop",
    { ondragover: dragging, ondragleave: dragging, ondrop: dragging },
    icon("import"),
    h("strong", {}, "Choose a file, or drop it here"),
    h("span.small.muted", {}, "CSV, TSV, Excel, JSON, Markdown, Rasa, or an Azure or Kendra export"),
    picker,
  );
  return [
    heading("Import", "Add a file's questions and answers. You see how it is read first."),
    drop,
    chosen,
  ];
}
