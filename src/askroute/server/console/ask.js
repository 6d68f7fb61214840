// Ask a question, and see why each answer ranks where it does.

import { change, send } from "./api.js";
import { h, percent } from "./dom.js";
import { categoryInput } from "./forms.js";
import { bar, button, empty, entriesLink, heading, loader, pathBadge, toast } from "./widgets.js";

const DECISIONS = {
  answer: ["good", "Answer", () => "Sure enough to show the first answer."],
  clarify: [
    "warn",
    "Clarify",
    (reply) => `Not sure. Offer the first ${reply.offer} and let the person choose.`,
  ],
  unknown: ["bad", "Unknown", () => "Nothing stored fits well enough. Hand over to a person."],
};

const STAGES = {
  verbatim: "The same words are stored.",
  first: "The quick first stage settled it.",
  full: "It was compared by meaning with the whole archive.",
  local: "It was compared by meaning with its nearest stored questions.",
};

const words = (text) => text.split(/([\p{L}\p{M}\p{N}]+)/u);

/** A word as it is compared. A Korean word keeps its first two syllables, as its ending varies. */
const stem = (word) =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^(\p{sc=Hangul}{2}).+/u, "$1");

function markShared(stored, asked) {
  const shared = new Set(words(asked).map(stem));
  return words(stored).map((part, at) => (at % 2 && shared.has(stem(part)) ? h("mark", {}, part) : part));
}

/** An estimate is never shown as a certainty. */
const chance = (share) => (share < 0.995 ? percent(share) : ">99%");

const measure = (label, share, detail) =>
  h(
    ".stack.tight",
    {},
    h(".row.apart", {}, h("span.muted.small", {}, label), h("strong", {}, chance(share))),
    bar(share, label),
    detail && h("p", {}, detail),
  );

function verdict(reply, milliseconds) {
  const [tone, name, explain] = DECISIONS[reply.decision];
  const onlyRouted = !reply.answers.length && reply.decision !== "unknown";
  return h(
    "section.card.stack.verdict",
    { "aria-label": "Decision" },
    h(
      ".stack.tight",
      {},
      h("p", {}, h(`span.badge.decision.${tone}`, {}, name)),
      h(
        "p",
        {},
        onlyRouted ? "This archive holds no answers, so the category is the result." : explain(reply),
      ),
    ),
    measure("Confidence", reply.confidence),
    reply.category && measure("Category", reply.category_confidence, pathBadge(reply.category)),
    h("p.small.muted", {}, `${STAGES[reply.stage]} The reply took ${Math.ceil(milliseconds)} ms to arrive.`),
  );
}

function answerCard(reply, answer, rank, askAgain) {
  const { question } = reply;
  const teach = async () => {
    const entry = { question, answer_id: answer.id, category: answer.category };
    await change("POST", "entries", { body: { entries: [entry] } });
    toast("The question is now one of this answer's phrasings.");
    await askAgain();
  };
  const report = async () => {
    await send("POST", "feedback", { body: { question, correct: false } });
    toast("Reported as wrong.");
  };
  const offered = rank < reply.offer;
  const metadata = Object.entries(answer.metadata).map(([key, value]) =>
    h("span.badge", {}, `${key}: ${value}`),
  );
  return h(
    `li.card.stack.tight.answer${offered ? ".offered" : ""}`,
    {},
    h(
      ".row.apart",
      {},
      h(".row", {}, h("span.rank", {}, rank + 1), pathBadge(answer.category)),
      h(".score", {}, bar(answer.score, "Score"), h("strong", {}, answer.score.toFixed(2))),
    ),
    h("p.prose.text", {}, answer.text ?? h("code", {}, answer.id)),
    h(
      "p.why.small",
      {},
      h("span.muted", {}, "Closest stored question: "),
      markShared(answer.matched_question, question),
    ),
    metadata.length > 0 && h(".row.metadata", {}, metadata),
    h(
      ".row.actions",
      {},
      reply.stage !== "verbatim" && button("This one is right", teach, ".quiet"),
      offered && button("Wrong", report, ".quiet"),
      h("a.small", { href: entriesLink({ answer_id: answer.id }) }, "Open its entries"),
    ),
  );
}

export function askPage(query, counts) {
  const question = h("input.question", {
    type: "search",
    "aria-label": "Question",
    placeholder: "Ask as a customer would",
    value: query.question,
    required: true,
    autofocus: true,
    enterkeyhint: "send",
  });
  const category = categoryInput(null, { "aria-label": "Only in category", placeholder: "Any category" });
  const result = h(
    "div",
    { "aria-live": "polite" },
    empty("Try a question", "The reply, and the reasons for it, appear here."),
  );

  const ask = loader(result, async (record) => {
    const body = { question: question.value, top: 5, category: category.value.trim() || null, record };
    const began = performance.now();
    const reply = await send("POST", "ask", { body });
    const answers = reply.answers.map((answer, rank) => answerCard(reply, answer, rank, () => ask(false)));
    return h(
      ".reply",
      {},
      verdict(reply, performance.now() - began),
      h("ol.stack", { "aria-label": "Answers" }, answers),
    );
  });
  const onsubmit = (event) => {
    event.preventDefault();
    ask(true);
  };
  if (query.question) ask(false);

  return [
    heading("Ask", "See what a customer would get, and why."),
    h(
      "form.asking",
      { onsubmit },
      question,
      counts.categories > 0 && category,
      h("button.primary", {}, "Ask"),
    ),
    result,
  ];
}
