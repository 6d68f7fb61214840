// How often the archive is right, measured on questions that its model has not seen.

import { change, get, send } from "./api.js";
import { barChart, lineChart } from "./charts.js";
import { count, h, percent, show } from "./dom.js";
import { button, clamped, heading, labelLink, loader, table, toast, waiting } from "./widgets.js";

/** Past this many entries, measuring takes long enough to ask first. */
const MEASURE_AT_ONCE = 2000;

const figure = (label, share, detail) =>
  h(
    ".card.stack.tight.figure",
    {},
    h("span.small", {}, label),
    h("strong", {}, percent(share, 1)),
    h("span.small.muted", {}, detail),
  );

const panel = (title, detail, content) =>
  h("section.card.stack", {}, h("div", {}, h("h2", {}, title), h("p.small.muted", {}, detail)), content);

function tradeOff({ precision_coverage: curve, decisions }) {
  const points = curve.map(({ coverage, precision }) => [coverage, precision]);
  const target = decisions.target_precision;
  const lowest = Math.min(target, ...points.map(([, precision]) => precision));
  return lineChart({
    points,
    guide: [
      [0, target],
      [1, target],
    ],
    floor: Math.max(0, Math.floor((lowest - 0.01) * 5) / 5),
    xLabel: "Share of questions answered",
    describe: ([coverage, precision]) => `Answering ${percent(coverage)} gets ${percent(precision, 1)} right`,
  });
}

const calibration = ({ reliability }) =>
  lineChart({
    points: reliability.map(({ confidence, right }) => [confidence, right]),
    guide: [
      [0, 0],
      [1, 1],
    ],
    dots: true,
    xLabel: "Stated confidence",
    describe: ([stated, right]) => `At a confidence of ${percent(stated)}, ${percent(right)} were right`,
  });

function reportView(report, source) {
  const { decisions, questions, category: levels } = report;
  const named = (label) => labelLink(label, report.answer_texts);
  const hits = Object.entries(report.hit_at ?? {}).map(([k, share]) => [
    k === "1" ? "First answer" : `In the top ${k}`,
    share,
  ]);
  const routing = levels.map(({ level, accuracy }) => [`Category, level ${level}`, accuracy]);
  const decided = [
    ["Answer", "answer"],
    ["Clarify", "clarify"],
    ["Unknown", "unknown"],
  ];
  const mistakes = report.mistakes.map((mistake) => [
    clamped(mistake.question),
    mistake.expected.length ? mistake.expected.map(named) : "No answer",
    named(mistake.found),
    `${mistake.decision},\u00a0${percent(mistake.confidence)}`,
  ]);
  const leftOut = report.left_out
    ? ` Left out, for having one question only: ${count(report.left_out, "answer")}.`
    : "";
  return [
    h(
      ".figures",
      {},
      figure("Right first time", report.accuracy, `of ${count(questions - report.unanswerable, "question")}`),
      figure("Answered", decisions.coverage, "without asking back"),
      figure(
        "Right when it answers",
        decisions.precision,
        `the target is ${percent(decisions.target_precision)}`,
      ),
      levels.length > 0 &&
        figure(
          "Right category",
          levels.at(-1).accuracy,
          `of ${count(levels.at(-1).categories, "category", "categories")}`,
        ),
    ),
    h(
      ".panels",
      {},
      panel(
        "Right against answered",
        "Answering only the surest questions. The dashes are the target.",
        tradeOff(report),
      ),
      panel(
        "Can the confidence be trusted?",
        "On the dashes, it is right as often as it says.",
        calibration(report),
      ),
      h(
        ".stack",
        {},
        panel("Where the right one ranks", "Whatever the decision.", barChart([...hits, ...routing])),
        panel(
          "Decisions",
          "What the askers would have got.",
          barChart(decided.map(([label, key]) => [label, decisions[key] / questions])),
        ),
      ),
      report.weakest.length > 0 &&
        panel(
          "Weakest categories",
          "Right first time. More wordings help most here.",
          barChart(report.weakest.map((one) => [one.category, one.accuracy])),
        ),
    ),
    mistakes.length > 0 &&
      panel(
        "Mistakes",
        "The most confident first.",
        table(["Question", "Expected", "Got", "Decision"], mistakes),
      ),
    h("p.small.muted", {}, source + leftOut),
  ];
}

export function qualityPage() {
  const model = h("span", {}, "\u00a0");
  const results = h(".stack");
  const measure = loader(results, async (file) => {
    show(results, waiting("Measuring. Questions are still answered meanwhile…"));
    try {
      return file
        ? reportView(
            await send("POST", "quality", { query: { name: file.name }, file }),
            `Measured on ${file.name}.`,
          )
        : reportView(
            await get("quality"),
            "Each stored question was asked of a model fitted without it. Real traffic is often harder.",
          );
    } catch (error) {
      if (file || error.status !== 422) throw error;
      const advice =
        "Use a test file instead: a table of new questions, each with its right answer or category.";
      return h(
        ".card.empty.stack.tight",
        {},
        h("h2", {}, "Nothing to hold back for a test"),
        h("p.muted", {}, `No answer has a second question. ${advice}`),
      );
    }
  });

  const showModel = loader(model, async (first) => {
    const info = await get("info");
    const { effort, classifier } = info.settings;
    if (first && info.entries <= MEASURE_AT_ONCE && effort !== "best" && classifier === "kernel") measure();
    else if (first) {
      const why = h("p.muted", {}, "Measuring fits five models in the background, which may take minutes.");
      show(
        results,
        h(
          ".card.empty.stack",
          {},
          why,
          h(
            "p",
            {},
            button("Measure", () => measure(), ".primary"),
          ),
        ),
      );
    }
    const fitted = new Date(info.fitted_at).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    return `Fitted ${fitted} at ${effort} effort, with ${count(info.edits_since_fit, "edit")} since. ${info.problem ?? ""}`;
  });

  async function refit() {
    toast("Refitting. Questions are still answered meanwhile.");
    await change("POST", "refit");
    toast("Refitted.");
    await showModel();
  }

  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange() {
      if (picker.files.length) measure(picker.files[0]);
      picker.value = "";
    },
  });
  showModel(true);
  return [
    heading(
      "Quality",
      model,
      picker,
      button("Use a test file", () => picker.click()),
      button("Refit now", refit),
    ),
    results,
  ];
}
