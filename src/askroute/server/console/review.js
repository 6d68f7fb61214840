// The review queue: what people asked and did not get, and one click to put each right.

import { change, get } from "./api.js";
import { count, h } from "./dom.js";
import { pickAnswer, pickCategory, writeAnswer } from "./forms.js";
import { button, empty, heading, loader, pathBadge, toast, waiting } from "./widgets.js";

const REASONS = {
  unknown: ["bad", "unknown"],
  clarify: ["warn", "unclear"],
  wrong: ["bad", "reported wrong"],
  ticket: ["path", "from tickets"],
};

function groupCard(group, counts, done) {
  const boxes = new Map(
    group.questions.map(({ id }) => [id, h("input", { type: "checkbox", checked: true })]),
  );
  const ids = () => {
    const kept = group.ids.filter((id) => boxes.get(id)?.checked ?? true);
    if (!kept.length) throw new Error("Tick at least one question.");
    return kept;
  };
  const post = (action, more) => change("POST", `review/${action}`, { body: { ids: ids(), ...more } });
  const attach = (id) => post("attach", { answer_id: id });
  async function file(category) {
    const ticked = group.questions.filter(({ id }) => ids().includes(id));
    await change("POST", "entries", {
      body: { entries: ticked.map(({ question }) => ({ question, category })) },
    });
    await post("dismiss");
  }
  const action = (label, work, message, style) =>
    button(label, async () => (await work()) && done(message), style);

  const reasons = Object.entries(group.reasons).map(([reason, times]) => {
    const [tone, name] = REASONS[reason];
    return h(`span.badge.${tone}`, {}, `${times.toLocaleString("en")} ${name}`);
  });
  const wordings = h(
    "details",
    {},
    h("summary.small.muted", {}, `${count(group.ids.length, "wording")}. Untick any that do not belong.`),
    group.questions.map(({ id, question, count: times }) =>
      h(
        "label.check",
        {},
        boxes.get(id),
        h("span.clamp", {}, question, times > 1 && h("span.muted", {}, ` ×${times}`)),
      ),
    ),
  );
  const suggestions = group.suggestions.map((answer) =>
    h(
      "li.suggestion",
      {},
      h("p.clamp", {}, pathBadge(answer.category), " ", answer.text ?? answer.id),
      action("Attach", () => attach(answer.id), "Attached."),
    ),
  );
  return h(
    "article.card.stack.group",
    { tabindex: -1 },
    h(
      ".stack.tight",
      {},
      h(".row.apart", {}, h("h2.grow.clamp", {}, group.question), h(".row", {}, reasons)),
      boxes.size > 1 && wordings,
    ),
    suggestions.length > 0 && h("ul", { "aria-label": "Closest answers" }, suggestions),
    h(
      ".row",
      {},
      action(
        "Write an answer",
        () => writeAnswer({ ...group, ids: ids() }),
        "The answer is live.",
        ".primary",
      ),
      counts.answers
        ? action("Find another answer", () => pickAnswer(attach), "Attached.")
        : action("Choose a category", () => pickCategory(file), "Filed."),
      action("Unanswerable", () => post("unanswerable"), "Marked. The next refit learns from it."),
      action("Dismiss", () => post("dismiss"), "Dismissed.", ".quiet"),
    ),
  );
}

export function reviewPage(query, counts) {
  const list = h(".stack", {}, waiting());
  const showGroups = loader(list, async () => {
    const { groups, enabled, max_size: size, max_age_days: days } = await get("review");
    const cards = groups.map((group, place) =>
      groupCard(group, counts, async (message) => {
        toast(message);
        await showGroups();
        const left = list.querySelectorAll("article");
        (left[Math.min(place, left.length - 1)] ?? list.closest("main"))?.focus({ preventScroll: true });
      }),
    );
    return [
      !enabled && h("p.notice.warn", {}, "Recording is turned off, so no new questions arrive here."),
      cards.length
        ? cards
        : empty("Nothing to review", "Questions that get no answer, or a wrong one, appear here."),
      h(
        "p.small.muted",
        {},
        `The queue keeps up to ${count(size, "question")} for ${count(days, "day")}, with personal details masked.`,
      ),
    ];
  });
  showGroups();
  return [
    heading(
      "Review",
      "What people asked and did not get, the most frequent first.",
      button("Refresh", showGroups),
    ),
    list,
  ];
}
