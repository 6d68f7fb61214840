// The forms that change entries and answers, and their download.

import { change, get, request } from "./api.js";
import { count, h } from "./dom.js";
import { debounce, field, loader, modal, pathBadge, toast } from "./widgets.js";

let lists = 0;

/** A text field that suggests the archive's categories. */
export function categoryInput(value, attributes) {
  const options = h("datalist", { id: `categories-${lists++}` });
  const suggest = loader(options, async () => {
    const { categories } = await get("categories");
    return Object.keys(categories).map((path) => h("option", { value: path }));
  });
  const onfocus = () => {
    input.after(options);
    if (!options.children.length) suggest();
  };
  const input = h("input", { value, list: options.id, autocomplete: "off", onfocus, ...attributes });
  return input;
}

const textArea = (value, attributes) => h("textarea", { rows: 6, ...attributes }, value);

/** Only what was changed, so that saving does not undo someone else's edit to another field. */
function watch(controls) {
  const before = Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
  return () => {
    const changed = Object.entries(controls).filter(([name, { value }]) => value !== before[name]);
    return changed.length ? Object.fromEntries(changed.map(([name, { value }]) => [name, value])) : null;
  };
}

async function saveChanges(path, body) {
  if (!body) return;
  await change("PATCH", path, { body });
  toast("Saved.");
}

function confirmRemoval(path, what) {
  const purge = h("input", { type: "checkbox" });
  const content = [
    h("p", {}, what),
    h(
      "label.check",
      {},
      purge,
      "Also erase every trace of it from the archive's files. This refits the model.",
    ),
  ];
  const submit = async () => {
    await change("DELETE", path, { query: { purge: purge.checked } });
    toast("Removed.");
  };
  return modal("Remove?", () => ({ content }), { submit, label: "Remove" });
}

const removeButton = (act, label, work) => h("button.danger", { type: "button", onclick: act(work) }, label);

export function editQuestion(entry) {
  const path = `entries/${encodeURIComponent(entry.id)}`;
  const question = textArea(entry.question, { rows: 2, required: true });
  const category = categoryInput(entry.category);
  const changes = watch({ question, category });
  const build = (act) => ({
    content: [field("Question", question), field("Category", category)],
    extra: removeButton(act, "Remove question", () =>
      confirmRemoval(path, "This question will be removed. An answer goes with its last question."),
    ),
  });
  return modal("Edit question", build, { submit: () => saveChanges(path, changes()) });
}

export async function editAnswer(answerId) {
  const path = `answers/${encodeURIComponent(answerId)}`;
  const { total, entries } = await get("entries", { answer_id: answerId, limit: 1 });
  if (!total) throw new Error("That answer has been removed.");
  const answer = textArea(entries[0].answer);
  const category = categoryInput(entries[0].category);
  const changes = watch({ answer, category });
  const questions = count(total, "question");
  const build = (act) => ({
    content: [
      field("Answer", answer, ["Its id is ", h("code", {}, answerId), "."]),
      field("Category", category, `A change applies to its ${questions}.`),
    ],
    extra: removeButton(act, "Remove answer", () =>
      confirmRemoval(path, `This answer will be removed, with its ${questions}.`),
    ),
  });
  return modal("Edit answer", build, { submit: () => saveChanges(path, changes()) });
}

/** Add a new answer with its questions or, given `answerId`, more questions for a stored one. */
export function addEntries({ category: within, answerId }) {
  const questions = textArea("", { rows: 3, required: true });
  const answer = textArea("");
  const category = categoryInput(within);
  const content = [
    field("Questions", questions, "One wording a line. More wordings make it easier to find."),
    !answerId && field("Answer", answer),
    field("Category", category),
  ];
  const submit = async () => {
    const shared = {
      answer: answer.value.trim() || null,
      answer_id: answerId,
      category: category.value || null,
    };
    const lines = questions.value.split("\n").filter((line) => line.trim());
    const entries = lines.map((question) => ({ question, ...shared }));
    const { added } = await change("POST", "entries", { body: { entries } });
    toast(`Added ${count(added, "question")}.`);
  };
  return modal(answerId ? "Add questions" : "New entry", () => ({ content }), { submit, label: "Add" });
}

/** Write the answer to a group of the review queue. */
export function writeAnswer(group) {
  const question = h("input", { value: group.question, required: true });
  const answer = textArea(group.draft, { required: true, autofocus: true });
  const category = categoryInput(null);
  const content = [
    field("Question", question),
    field(
      "Answer",
      answer,
      group.draft && "Drafted from a ticket's reply. Once saved, anyone may be shown it.",
    ),
    field("Category", category),
  ];
  const submit = () => {
    const texts = { question: question.value, answer: answer.value, category: category.value || null };
    return change("POST", "review/answer", { body: { ids: group.ids, ...texts } });
  };
  return modal("Write an answer", () => ({ content }), { submit });
}

/** Search the stored answers, and call `choose(id)` with the one that is picked. */
export function pickAnswer(choose) {
  return modal("Find an answer", (act) => {
    const results = h("ul.choices");
    const search = loader(results, async () => {
      const { entries } = await get("entries", { text: text.value, limit: 1000 });
      const answers = new Map(
        entries.filter((entry) => entry.answer_id).map((entry) => [entry.answer_id, entry]),
      );
      const choices = [...answers]
        .slice(0, 30)
        .map(([id, entry]) =>
          h(
            "li",
            {},
            h(
              "button.choice",
              { type: "button", onclick: act(() => choose(id)) },
              h("span.clamp", {}, entry.answer_text ?? id),
              h("span.small.muted", {}, pathBadge(entry.category), " ", entry.question),
            ),
          ),
        );
      return choices.length ? choices : h("li.muted", {}, "No answer has those words.");
    });
    const text = h("input", { type: "search", oninput: debounce(search) });
    search();
    return { content: [field("Search", text), results] };
  });
}

export function pickCategory(choose) {
  const category = categoryInput(null, { required: true });
  return modal("Choose a category", () => ({ content: field("Category", category) }), {
    submit: () => choose(category.value),
  });
}

export async function downloadEntries(query) {
  // A plain link could not carry the key.
  const href = URL.createObjectURL(await (await request("GET", "export", { query })).blob());
  h("a", { href, download: "entries.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
