// The tabs that hold figures: scores, search and sets.

const MATCHES = [
  ["reality", "var(--false)"],
  ["a shorter chain", "var(--c3)"],
  ["an earlier moment", "var(--c5)"],
  ["none", "var(--muted)"],
  ["unknown", "var(--line)"],
];
const BELIEFS = ["control", "true belief", "false belief", "other"];

const scoreText = (score) =>
  score?.accuracy == null ? "–" : span("score", el("b", {}, percent(score.accuracy)), " ", span("note", range(score)));

function scoresTab() {
  const shown = new Set(DATA.runs.slice(0, 4));
  const charts = el("div", {});
  const draw = () => {
    const runs = DATA.runs.filter((run) => shown.has(run));
    put(
      charts,
      el("div", { class: "cards" }, Object.keys(DATA.titles).map((name) => breakdownCard(name, runs))),
      el("div", { class: "pair" }, decayCard(runs), matchCard(runs)),
    );
  };
  const toggle = (run) => (event) => {
    shown[event.target.checked ? "add" : "delete"](run);
    draw();
  };
  const chooser = (run) =>
    el("label", {}, el("input", { type: "checkbox", checked: shown.has(run), onchange: toggle(run) }), runName(run));
  draw();
  return [runsCard(chooser), charts, transferCard()];
}

function runsCard(chooser) {
  const rows = DATA.runs.map((run) => [
    chooser(run),
    [run.model, note([run.solver, run.data, run.narrated && "narrated"].filter(Boolean).join(" · "))],
    scoreText(run),
    gauge(run, colourOf(run.index)),
    percent(run.chance),
    scoreText(new Map(run.breakdowns.belief).get("false belief")),
    [number(run.questions), run.pending > 0 && run.solver !== "search" && note(`${number(run.pending)} to go`)],
    number(run.unreadable),
    el("span", { title: Object.keys(run.skipped_because).join("; ") }, number(run.skipped)),
    `${number(run.prompt_tokens)} / ${number(run.completion_tokens)}`,
  ]);
  const headings = ["Run", "Model", "Right", "", "Chance", "False beliefs", "Asked", "Unreadable", "Skipped", "Tokens in / out"];
  return card(
    "Runs",
    table(headings, rows),
    note(
      "A dot is accuracy over the readable replies, its band the 95% interval clustered by story, and a tick chance. ",
      DATA.runs.some((run) => run.solver === "search") &&
        "A “search” row holds the replies that its stories were chosen by, so it understates the model.",
    ),
  );
}

function breakdownCard(name, runs) {
  const scores = runs.map((run) => new Map(run.breakdowns[name]));
  const groups = distinct(scores.flatMap((found) => [...found.keys()]));
  groups.sort(name === "belief" ? (a, b) => BELIEFS.indexOf(a) - BELIEFS.indexOf(b) : byValue);
  if (groups.length < (name === "belief" ? 1 : 2)) return null;
  const mark = (score, run) =>
    score && [gauge(score, colourOf(run.index), run.name), span("value", percent(score.accuracy)), span("size", number(score.questions))];
  const rows = groups.map((group) =>
    el(
      "div",
      { class: "group" },
      span("label", group),
      el("div", { class: "marks" }, runs.map((run, at) => mark(scores[at].get(group), run))),
    ),
  );
  return card(DATA.titles[name], scale(), rows);
}

function decayCard(runs) {
  const fitted = runs.filter((run) => run.decay);
  if (!fitted.length) return null;
  const most = 0.4 + Math.max(...fitted.flatMap((run) => Object.keys(run.decay.by_changes).map(Number)));
  const marks = (x, y) =>
    fitted.map((run, at) => {
      const colour = colourOf(run.index);
      const curve = Array.from({ length: 41 }, (_, n) => (n * most) / 40);
      const aside = (at - (fitted.length - 1) / 2) * 6;
      const points = Object.entries(run.decay.by_changes).filter(([, score]) => score.accuracy != null);
      return [
        line(curve.map((n) => [x(n), y((1 - run.decay.epsilon) ** n)]), colour, "curve"),
        points.map(([n, score]) => [
          line(score.interval.map((end) => [x(n) + aside, y(end)]), colour, "faint"),
          svg("circle", { cx: x(n) + aside, cy: y(score.accuracy), r: 4, style: { fill: colour } }, svg("title", {}, describe(score))),
        ]),
      ];
    });
  const fit = ({ name, decay }) => `${name}: ε = ${decay.epsilon.toFixed(2)} (${decay.interval.map((end) => end.toFixed(2)).join("–")})`;
  return card(
    "Accuracy as a belief changes",
    plot({ most, across: "steps that change the belief, n", up: "right" }, marks),
    legend(fitted.map((run) => [fit(run), colourOf(run.index)])),
    note("Each curve is the likeliest (1 − ε)ⁿ."),
  );
}

function matchCard(runs) {
  const rows = runs.filter((run) => run.wrong).map((run) => {
    const parts = MATCHES.map(([match, colour]) => [match, run.wrong_answers_match[match], colour]);
    const words = parts.filter(([, size]) => size).map(([match, size]) => `${match} ${percent(size / run.wrong)}`);
    return el("div", { class: "matches" }, el("div", {}, runName(run)), stack(parts, run.wrong), note(`${number(run.wrong)} wrong: ${words.join(", ")}`));
  });
  return rows.length > 0 && card("Whose view a wrong answer matches", rows, legend(MATCHES));
}

function transferCard() {
  const runs = DATA.transfer.runs.map((index) => DATA.runs[index]);
  if (!DATA.transfer.rows.length) return null;
  const cell = (score) => (score ? [scoreText(score), note(count(score.stories, "story", "stories"))] : "–");
  return card(
    "Found against one model, scored on another",
    table(
      ["Scored on ↓   Found against →", ...DATA.transfer.rows.map(([target]) => target)],
      runs.map((run, at) => [[runName(run), note(run.model)], ...DATA.transfer.rows.map(([, scores]) => cell(scores[at]))]),
    ),
    note("Accuracy with controls left out."),
  );
}

function searchTab() {
  const most = Math.max(...DATA.searches.map((search) => search.mean.at(-1)[0]));
  const marks = (x, y) => {
    const drawn = (points, at, kind) => line(stairs(points.map(([n, best]) => [x(n), y(best)])), colourOf(at), kind);
    return [
      DATA.searches.map((search, at) => search.each.map((points) => drawn(points, at, "faint"))),
      DATA.searches.map((search, at) => drawn(search.mean, at, "curve")),
    ];
  };
  const label = (search) => `${search.strategy} against ${search.model} (${count(search.searches, "search", "searches")})`;
  return card(
    "Search progress against calls",
    plot({ most, across: "questions put to the model", up: "accuracy on the hardest story so far", width: 1100, height: 400 }, marks),
    legend(DATA.searches.map((search, at) => [label(search), colourOf(at)])),
    note("Lower is harder. A bold line is the mean of its searches, and a faint line is one search. A line rises where a confirmed story takes the place of one that is not."),
  );
}

function setsTab() {
  const bars = (set, name) =>
    set.counts[name].map(([group, size]) =>
      el(
        "div",
        { class: "group" },
        span("label", group),
        el("div", { class: "marks" }, stack([[group, size, "var(--c0)"]], set.questions), span("value", percent(size / set.questions)), span("size", number(size))),
      ),
    );
  return DATA.sets.map((set) => [
    el("h2", {}, set.name, " ", span("note", `${count(set.stories, "story", "stories")}, ${count(set.questions, "question")}`)),
    el("div", { class: "cards" }, Object.entries(DATA.titles).map(([name, title]) => set.counts[name]?.length > 0 && card(title, bars(set, name)))),
  ]);
}
