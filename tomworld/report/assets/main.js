// A tab is built when it is first opened.

const TABS = [
  ["scores", "Scores", DATA.runs, scoresTab],
  ["search", "Search", DATA.searches, searchTab],
  ["sets", "Sets", DATA.sets, setsTab],
  ["stories", "Stories", DATA.stories, storiesTab],
].filter(([, , contents]) => contents.length);
const built = new Map();

function openTab() {
  const [name, , , build] = TABS.find(([id]) => `#${id}` === location.hash) ?? TABS[0];
  if (!built.has(name)) built.set(name, el("div", { class: `tab ${name}` }, build()));
  put(document.getElementById("main"), built.get(name));
  const link = ([id, title]) => el("a", { href: `#${id}`, "aria-current": id === name && "page" }, title);
  put(document.getElementById("tabs"), TABS.map(link));
}

addEventListener("hashchange", openTab);
openTab();
