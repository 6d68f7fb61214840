// What in the archive probably needs mending.

import { change, get } from "./api.js";
import { h, percent, show } from "./dom.js";
import { addEntries, downloadEntries } from "./forms.js";
import {
  button,
  clamped,
  entriesLink,
  heading,
  labelLink,
  loader,
  pathBadge,
  table,
  waiting,
} from "./widgets.js";

/** Past this many entries, an audit takes long enough to ask first. */
const AUDIT_AT_ONCE = 20000;

/** A button that gives way to `done` once its work has changed something. */
function fix(label, work, done) {
  const control = button(label, async () => {
    if (!(await work())) return;
    const badge = h("span.badge.good", { tabindex: -1 }, done);
    control.replaceWith(badge);
    badge.focus();
  });
  return control;
}

const relabel = ({ entry, kind, suggested }) =>
  change("PATCH", `entries/${encodeURIComponent(entry)}`, {
    body: { [kind === "answer" ? "answer_id" : "category"]: suggested },
  });

/** For each kind of finding: its title, its advice, its columns, and a finding's cells. */
function layouts(texts) {
  const named = (label) => labelLink(label, texts);
  const widen = ({ label }) =>
    addEntries(Object.hasOwn(texts, label) ? { answerId: label } : { category: label });
  return {
    conflicts: [
      "Conflicts",
      "One question has several answers, so its asker is asked to choose.",
      ["Question", "Answers"],
      (one) => [
        h("a.clamp.plain", { href: entriesLink({ text: one.question.slice(0, 200) }) }, one.question),
        one.labels.map(named),
      ],
    ],
    wrong_labels: [
      "Likely wrong labels",
      "The rest of the archive points elsewhere. The likeliest come first.",
      ["Question", "Filed under", "Suggested", "Fix"],
      (one) => [
        clamped(one.question),
        named(one.label),
        named(one.suggested),
        fix("Move", () => relabel(one), "Moved"),
      ],
    ],
    duplicates: [
      "Near-duplicate answers",
      "If they mean the same, keep one.",
      ["Answer", "Is like", "Alike"],
      (one) => [named(one.first), named(one.second), percent(one.similarity)],
    ],
    confused: [
      "Often confused",
      "Merge them, or add questions that tell them apart.",
      ["This", "With", "Questions", "Example"],
      (one) => [named(one.first), named(one.second), one.questions, clamped(one.example)],
    ],
    thin: [
      "Thin answers",
      "They have few wordings. Add some, or import past tickets.",
      ["Answer", "Questions", "Example", "Fix"],
      (one) => [
        named(one.label),
        one.questions,
        clamped(one.question),
        fix("Add questions", () => widen(one), "Added"),
      ],
    ],
    proposed_categories: [
      "Proposed categories",
      [
        "These entries have none. ",
        button("Download all entries with them filled in", () =>
          downloadEntries({ propose_categories: true }),
        ),
      ],
      ["Question", "Category", "Confidence"],
      (one) => [clamped(one.question), pathBadge(one.category), percent(one.confidence)],
    ],
  };
}

function sections(report) {
  const kinds = Object.entries(layouts(report.answer_texts));
  const first = kinds.find(([kind]) => report.totals[kind])?.[0];
  return kinds.map(([kind, [title, advice, columns, cells]]) => {
    const [found, total] = [report[kind], report.totals[kind]];
    const badge = h(`span.badge.${total ? "warn" : "good"}`, {}, total ? total.toLocaleString("en") : "none");
    const rest = total > found.length && h("p.small.muted", {}, `These are the first ${found.length}.`);
    return h(
      "details.card.finding",
      { open: kind === first },
      h("summary", {}, title, badge),
      h(
        ".stack.tight",
        {},
        total
          ? [h("p.muted", {}, advice), table(columns, found.map(cells)), rest]
          : h("p.muted", {}, "Nothing found."),
      ),
    );
  });
}

export function auditPage(query, counts) {
  const results = h(
    ".stack",
    {},
    h("p.card.empty.muted", {}, "An audit of this many entries may take minutes."),
  );
  const run = loader(results, async () => {
    show(results, waiting("Checking every entry against the rest…"));
    return sections(await get("audit"));
  });
  if (counts.entries <= AUDIT_AT_ONCE) run();
  return [
    heading("Audit", "What in the archive probably needs mending.", button("Run the audit", run)),
    results,
  ];
}
