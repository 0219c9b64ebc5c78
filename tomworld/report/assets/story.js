// One story: its steps, any chain's belief, its text and its questions.

const QUESTIONS_AT_ONCE = 100;

const chainWords = (chain) => chain.map((person) => `${person} thinks`).join(" that ");

/** `matching` are the questions that pass the filters, and `results(question)` their results. */
function storyPanel(story, matching, results) {
  const player = story.timeline && storyPlayer(story, matching.find((q) => q.belief === "false belief")?.chain);
  const heading = el("h2", {}, `Story ${story.id} `, span("note", [...story.sets, story.kinds.join(", ")].filter(Boolean).join(" · ")));
  const plain = () => [
    note("This story has no actions to replay."),
    el("div", { class: "pair" }, card("Text", el("p", { class: "prose" }, story.text)), proseCard(story, [])),
  ];
  return [heading, player ? player.node : plain(), questionsCard(story, matching, results, player)];
}

function proseCard(story, spans) {
  if (!story.prose.length) {
    return story.imported && story.timeline && card("As published", el("p", { class: "prose" }, story.text));
  }
  spans.push(...story.prose.map(([text]) => el("span", {}, text)));
  return card("Prose", el("p", { class: "prose" }, spans));
}

/** Scrolls within a box, and leaves the page where it is. */
function reveal(node, box) {
  const top = node.offsetTop;
  if (top < box.scrollTop || top + node.offsetHeight > box.scrollTop + box.clientHeight) {
    box.scrollTop = top - box.clientHeight / 2;
  }
}

function storyPlayer(story, firstChain) {
  const { timeline } = story;
  const last = timeline.steps.length;
  const inStory = (chain) => chain?.length > 0 && chain.every((person) => timeline.people.includes(person));
  let step = last;
  let chain = inStory(firstChain) ? firstChain : timeline.people.slice(0, 1);

  const slider = el("input", { type: "range", min: 1, max: last, "aria-label": "Step", oninput: () => show(Number(slider.value)) });
  const [counter, sentence, who, real, believed, picker] = ["counter", "sentence", "who row", "real", "believed", "picker row"].map(
    (kind) => el("div", { class: kind }),
  );
  const lines = timeline.steps.map(({ text }, at) => el("li", { onclick: () => show(at + 1) }, text));
  const list = el("ol", { class: "steps" }, lines);
  const spans = [];

  function show(newStep, newChain = chain) {
    [step, chain] = [Math.min(Math.max(newStep, 1), last), collapse(newChain)];
    slider.value = step;
    put(counter, `Step ${step} of ${last}`);
    put(sentence, timeline.steps[step - 1].text);
    put(who, perception(timeline, step));
    put(real, stage(timeline, step, []));
    put(believed, chain.length ? stage(timeline, step, chain) : note("Add a person to see what they believe."));
    put(picker, chainPicker(timeline, chain, (chosen) => show(step, chosen)));
    lines.forEach((item, at) => (item.className = at + 1 === step ? "now" : at + 1 > step ? "later" : ""));
    spans.forEach((passage, at) => passage.classList.toggle("now", story.prose[at][1].includes(step)));
    reveal(lines[step - 1], list);
    const passage = spans.find((found) => found.className === "now");
    if (passage) reveal(passage, passage.parentNode);
  }

  const node = el(
    "div",
    { class: "player" },
    el(
      "section",
      { class: "card" },
      el(
        "div",
        { class: "controls" },
        button("←", () => show(step - 1), { "aria-label": "Previous step", class: "previous" }),
        button("→", () => show(step + 1), { "aria-label": "Next step", class: "next" }),
        counter,
        slider,
      ),
      sentence,
      who,
      el("div", { class: "pair" }, el("div", {}, el("div", { class: "picker row" }, el("b", {}, "Reality")), real), el("div", {}, picker, believed)),
    ),
    el("div", { class: "pair" }, card("Plain text", timeline.opening !== "" && note(timeline.opening), list), proseCard(story, spans)),
  );
  show(step);
  requestAnimationFrame(() => reveal(lines[step - 1], list));
  return {
    node,
    inStory,
    showChain(chosen) {
      show(last, chosen);
      node.scrollIntoView({ block: "start", behavior: "smooth" });
    },
  };
}

/** "A thinks that B thinks", with a menu for each person, and buttons for one more or fewer. */
function chainPicker(timeline, chain, choose) {
  const menu = (person, at) =>
    el(
      "select",
      { "aria-label": `Person ${at + 1}`, onchange: (event) => choose(chain.with(at, timeline.people[event.target.selectedIndex])) },
      timeline.people.map((name) => el("option", { selected: name === person }, name)),
    );
  const others = timeline.people.filter((name) => name !== chain.at(-1));
  const next = others.find((name) => !chain.includes(name)) ?? others[0];
  return [
    chain.map((person, at) => [menu(person, at), el("b", {}, at < chain.length - 1 ? "thinks that" : "thinks")]),
    button("+", () => choose([...chain, next]), { "aria-label": "Add a person", class: "longer", disabled: next === undefined }),
    button("−", () => choose(chain.slice(0, -1)), { "aria-label": "Drop the last person", class: "shorter", disabled: !chain.length }),
  ];
}

function matchWords({ match, chain, step }) {
  if (match === "a shorter chain") return `matches what ${chainWords(chain)}`;
  if (match === "an earlier moment") return `matches ${chain.length ? "this belief" : "reality"} at step ${step}`;
  return { reality: "matches reality", none: "matches no view" }[match];
}

function resultLine(question, result) {
  const run = DATA.runs[result.run];
  const sign = { correct: "✓", wrong: "✗", unreadable: "?", skipped: "–" }[result.verdict];
  const remarks = [
    DATA.runs.length > 1 && run.name,
    result.wording > 0 && `wording ${result.wording + 1}`,
    matchWords(result),
  ].filter(Boolean);
  const words = [
    DATA.runs.length > 1 && swatch(colourOf(run.index)),
    span(result.verdict, `${sign} ${result.choice ?? "unreadable"}`),
    " ",
    span("note", remarks.join(" · ")),
  ];
  const title = question.wordings[result.wording];
  if (!result.reply) return el("div", { title }, words);
  return el("details", {}, el("summary", { title }, words), el("p", { class: "prose" }, result.reply));
}

function questionsCard(story, matching, results, player) {
  const body = el("div", { class: "questions" });
  const hasResults = story.questions.some((question) => question.results.length);
  const row = (question) => [
    [
      player?.inStory(question.chain)
        ? button(question.wordings[0], () => player.showChain(question.chain), { class: "link", title: "Show this chain" })
        : question.wordings[0],
    ],
    [question.answer, " ", question.belief === "false belief" && span("tag false", "false belief"), question.contested && span("tag", "contested")],
    ...(hasResults ? [results(question).map((result) => resultLine(question, result))] : []),
  ];
  const draw = (shown) =>
    put(
      body,
      table(["Question", "Gold answer", ...(hasResults ? ["Replies"] : [])], matching.slice(0, shown).map(row)),
      shown < matching.length && button("Show more", () => draw(shown + QUESTIONS_AT_ONCE)),
    );
  draw(QUESTIONS_AT_ONCE);
  return card(`Questions (${number(matching.length)} of ${number(story.questions.length)})`, body);
}
