// The pieces that several pages share.

import { queryString } from "./api.js";
import { h, percent, show } from "./dom.js";

let toastTimer;
let fields = 0;

export function toast(message) {
  const element = document.getElementById("toast");
  show(element, message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show(element), 3000 + message.length * 40);
}

/** A listener that ignores repeats while `work` runs, and reports its failure. The focus stays where it is. */
export const once =
  (work, report = toast) =>
  async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaBusy === "true") return;
    control.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      report(error.message);
    } finally {
      control.ariaBusy = null;
    }
  };

export const button = (label, work, style = "") =>
  h(`button${style}`, { type: "button", onclick: once(work) }, label);

export const problem = (message) => h("p.notice.bad", { role: "alert" }, message);

export const waiting = (message = "Loading…") => h("p.waiting", { role: "status" }, message);

export const empty = (title, detail) =>
  h(".card.empty.stack.tight", {}, h("h2", {}, title), h("p.muted", {}, detail));

export const heading = (title, detail, ...actions) =>
  h(
    "header.row.apart",
    {},
    h(".grow", {}, h("h1", {}, title), h("p.muted", {}, detail)),
    h(".row", {}, actions),
  );

export const pathBadge = (category) => (category ? h("span.badge.path", {}, category) : null);

export const entriesLink = (filter) => `#/entries${queryString(filter)}`;

export const clamped = (text) => h("span.clamp", {}, text);

/** A link to the entries of a label, which is an answer's id if `answerTexts` has it, or else a category. */
export function labelLink(label, answerTexts) {
  const isAnswer = Object.hasOwn(answerTexts, label);
  const href = entriesLink(isAnswer ? { answer_id: label } : { category: label });
  return label && h("a.clamp.plain", { href }, isAnswer ? answerTexts[label] : label);
}

export function field(label, control, hint) {
  control.id = `field-${fields++}`;
  return h(
    ".field",
    {},
    h("label", { for: control.id }, label),
    control,
    hint && h("p.small.muted", {}, hint),
  );
}

export function bar(share, label) {
  const filled = h("div");
  filled.style.width = percent(share, 1);
  const value = Math.round(share * 100);
  return h(".bar", { role: "meter", "aria-label": label, "aria-valuenow": value }, filled);
}

export const table = (header, rows) =>
  h(
    ".scroll",
    { tabindex: 0 },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          header.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) =>
          h(
            "tr",
            {},
            cells.map((cell, at) => h("td", { "data-label": header[at] }, cell)),
          ),
        ),
      ),
    ),
  );

/** A function that fills `region` with what `render` resolves to. A slow, older call never wins. */
export function loader(region, render) {
  let latest = 0;
  return async (...args) => {
    const mine = ++latest;
    const content = await render(...args).catch((error) => problem(error.message));
    if (mine === latest) show(region, content);
  };
}

export function debounce(work, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/**
 * Open a modal form. `build(act)` gives `{content, extra}`, where `act(work)` makes a listener that closes
 * the form once `work` succeeds. Resolves to whether any did.
 */
export function modal(title, build, { submit, label = "Save" } = {}) {
  const failure = h("div");
  const act = (work) =>
    once(
      async () => {
        if ((await work()) !== false) dialog.close("done");
      },
      (message) => show(failure, problem(message)),
    );
  const { content, extra } = build(act);
  const footer = h(
    ".row.apart",
    {},
    h(".row", {}, extra),
    h(
      ".row",
      {},
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      submit && h("button.primary", {}, label),
    ),
  );
  const onsubmit = act(submit ?? (() => false));
  const form = h("form.stack", { onsubmit }, h("h2", {}, title), content, failure, footer);
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    }),
  );
}
