// The story browser. Only one page of the list and one story are ever in the document.

const STORIES_AT_ONCE = 40;

// Each filter is [label, what it looks at, the values that such a thing has].
const FILTERS = [
  ["Set", "story", (story) => story.sets],
  ["Action", "story", (story) => story.kinds],
  ["Belief", "question", (question) => [question.belief]],
  ["Order", "question", (question) => [String(question.chain.length)]],
  ["Kind", "question", (question) => [question.fact]],
  ["Run", "result", (result) => [`${result.run + 1}. ${DATA.runs[result.run].name}`]],
  ["Verdict", "result", (result) => [result.verdict]],
  ["Matches", "result", (result) => (result.match ? [result.match] : [])],
];

function storiesTab() {
  const questions = DATA.stories.flatMap((story) => story.questions);
  const things = { story: DATA.stories, question: questions, result: questions.flatMap((q) => q.results) };
  const chosen = new Map();
  const [list, pager, panel, tally] = ["list", "pager", "panel", "tally note"].map((kind) => el("div", { class: kind }));
  const search = el("input", { type: "search", placeholder: "Search stories and questions", "aria-label": "Search", oninput: refilter });
  let [found, selected, results] = [[], 0, null];

  function menu(filter) {
    const [label, level, valuesOf] = filter;
    const values = distinct(things[level].flatMap(valuesOf)).sort(byValue);
    const onchange = (event) => {
      if (event.target.selectedIndex) chosen.set(filter, values[event.target.selectedIndex - 1]);
      else chosen.delete(filter);
      refilter();
    };
    const options = ["any", ...values].map((value) => el("option", {}, value));
    return values.length > 1 && el("label", {}, label, el("select", { name: label, onchange }, options));
  }

  function refilter() {
    const at = (level) => [...chosen].filter(([filter]) => filter[1] === level);
    const passes = (level) => {
      const wanted = at(level);
      return (thing) => wanted.every(([filter, value]) => filter[2](thing).includes(value));
    };
    const [isStory, isQuestion, isResult] = ["story", "question", "result"].map(passes);
    const needsResult = at("result").length > 0;
    const words = search.value.trim().toLowerCase();
    const holds = (text) => text.toLowerCase().includes(words);
    results = (question) => question.results.filter(isResult);
    found = DATA.stories.filter(isStory).map((story) => {
      const inText = !words || holds(story.id) || holds(story.text) || story.prose.some(([text]) => holds(text));
      const fits = (q) => isQuestion(q) && (!needsResult || q.results.some(isResult)) && (inText || q.wordings.some(holds));
      return { story, matching: story.questions.filter(fits), isBare: inText && !story.questions.length && !chosen.size };
    });
    found = found.filter(({ matching, isBare }) => matching.length || isBare);
    const total = found.reduce((sum, { matching }) => sum + matching.length, 0);
    put(tally, `${count(found.length, "story", "stories")}, ${count(total, "question")}`);
    select(0);
  }

  function entry({ story, matching }, index) {
    const wrong = matching.flatMap(results).filter((result) => result.verdict === "wrong").length;
    const counts = [count(matching.length, "question"), wrong > 0 && [" · ", span("wrong", count(wrong, "wrong reply", "wrong replies"))]];
    const start = story.timeline ? story.timeline.steps.slice(0, 6).map((step) => step.text).join(" ") : story.text;
    const label = [span("snippet", start.slice(0, 160)), span("note", counts)];
    return button(label, () => select(index), { class: "entry", "aria-current": index === selected && "true" });
  }

  function select(index) {
    const first = index - (index % STORIES_AT_ONCE);
    const end = Math.min(first + STORIES_AT_ONCE, found.length);
    const top = selected >= first && selected < end && index ? list.scrollTop : 0;
    selected = index;
    put(list, found.slice(first, end).map((one, at) => entry(one, first + at))).scrollTop = top;
    put(
      pager,
      found.length > STORIES_AT_ONCE && [
        button("←", () => select(first - STORIES_AT_ONCE), { "aria-label": "Previous stories", disabled: !first }),
        span("note", `${number(first + 1)}–${number(end)}`),
        button("→", () => select(end), { "aria-label": "Next stories", disabled: end === found.length }),
      ],
    );
    put(panel, found.length ? storyPanel(found[index].story, found[index].matching, results) : note("No question passes these filters."));
  }

  document.addEventListener("keydown", (event) => {
    const control = { ArrowLeft: ".previous", ArrowRight: ".next" }[event.key];
    const isTyping = event.target.matches?.("input, select") || event.altKey || event.metaKey;
    if (control && !isTyping && panel.offsetParent) panel.querySelector(control)?.click();
  });
  refilter();
  return [
    el("div", { class: "filters" }, search, FILTERS.map(menu)),
    DATA.left_out > 0 && note(`${count(DATA.left_out, "more story is", "more stories are")} in the figures but not in this browser: raise --stories.`),
    el("div", { class: "browser" }, el("aside", {}, tally, list, pager), panel),
  ];
}
