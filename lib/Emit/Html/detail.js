// What an opened row shows: its cells, its numbered steps, its source and its picture.

// Appends `items` to `parent` a batch at a time, with a button for the next batch.
function addSome(parent, items, show, count, holder = parent) {
  let done = 0;
  const more = button("", () => add(2000), { className: "more" });
  const add = (batch) => {
    more.remove();
    parent.append(...items.slice(done, done + batch).map((item, i) => show(item, done + i)));
    done += batch;
    more.textContent = `${digits.format(items.length - done)} more`;
    if (done < items.length) holder.append(more);
  };
  add(count);
  return holder;
}

const quoteOf = (place) => make("li", {},
  make("cite", { title: place.path }, String(place)), " ",
  make("code", {}, place.parts[0], make("mark", {}, place.parts[1]), place.parts[2]));

function placesIn(value) {
  if (value instanceof Place) return [value];
  return value instanceof Map || Array.isArray(value) ? [...value.values()].flatMap(placesIn) : [];
}

// The names within a cell's record are the model's, such as its variables.
function showValue(value) {
  const chip = (text) => make("i", {}, text);
  if (value instanceof Map)
    return addSome(make("div"), [...value], ([name, v]) => chip(`${name} = ${literal(v)}`), 30);
  if (!Array.isArray(value)) return brief(value);
  if (isRecords(value)) return showRecords(value);
  return addSome(make("div"), value, (item) => chip(brief(item, Infinity)), 12);
}

function showLines(heads, items, showLine, count) {
  const body = make("tbody");
  const head = make("thead", {}, make("tr", {}, heads.map((text) => make("th", {}, text))));
  return addSome(body, items, showLine, count, make("div.wide", {}, make("table", {}, head, body)));
}

// A list of records is a table.
function showRecords(records) {
  const names = [...new Set(records.flatMap((r) => [...r.keys()].filter((n) => !isBlank(r.get(n)))))];
  return showLines(names.map(label), records, (record) => make("tr", {},
    names.map((name) => make("td", {}, !isBlank(record.get(name)) && showValue(record.get(name))))), 200);
}

// For each entry of a script, the number of the last event so far. A wait is no step.
function stepNumbers(script) {
  let number = -1;
  return script.map((entry) => (number += !isBlank(entry.get("event"))));
}

const STIMULI = ["given", "event", "data", "wait", "ignored"];

function showCell([name, value]) {
  if (name === "event") return make("strong", {}, value);
  if (name === "wait") return make("strong", {}, `wait ${duration(value)}`);
  if (value === true) return make("small", {}, name);
  return make("span", {}, !["data", "variables"].includes(name) && make("small", {}, name + " "), showValue(value));
}

// A script has a line for each entry: what the test does, and what it must then find.
function showScript(script, marked) {
  const numbers = stepNumbers(script);
  const showEntry = (entry, i) => {
    const cells = [...entry].filter(([, value]) => !isBlank(value));
    const line = make(marked.has(i) ? "tr.marked" : "tr", {},
      make("td", {}, !i ? "start" : !isBlank(entry.get("event")) && String(numbers[i])),
      make("td.flow", {}, STIMULI.flatMap((name) => cells.filter(([n]) => n === name)).map(showCell)),
      make("td.flow", {}, cells.filter(([name]) => !STIMULI.includes(name)).map(showCell)));
    const spot = Array.isArray(entry.get("states")) && spotCalled(entry.get("states"));
    if (spot) Object.assign(line, { tabIndex: 0, onfocus: () => showPicture(spot) });
    return line;
  };
  const table = showLines(["Step", "The test does", "It then finds"], script, showEntry, Math.max(180, ...marked) + 20);
  table.id = "script";
  return table;
}

const showCells = (cells) => make("dl", {}, cells.map(([name, value]) =>
  make("div", {}, make("dt", {}, label(name)), make("dd", {}, showValue(value)))));

// A sequence diagram with a line for each step, numbered from 0 as in text.
function showSteps({ lifelines, steps }, marked) {
  const [MEETING, COLUMN] = [2, 100 / lifelines.length]; // See Sequence::Sort.
  let count = -1;
  const numbered = steps.map((step) => [(count += data.steps[step][5]), ...data.steps[step]]);
  const showStep = ([number, sort, text, from, to, line, events]) => {
    const [left, span] = [Math.min(from, to) + 0.5, Math.abs(from - to)];
    const way = from === to ? "self" : sort === MEETING ? "meeting" : from < to ? "right" : "left";
    const arrow = make(sort > MEETING ? "p" : `div.${way}`, {}, make("span", {}, texts[text]));
    if (sort <= MEETING)
      arrow.style.cssText = `margin-left: ${left * COLUMN}%; width: ${(span || 0.5) * COLUMN}%`;
    const item = make(events === 1 && marked.has(number) ? "li.marked" : "li", {},
      make("b", {}, events === 1 && String(number)), make("div.lanes", {}, arrow));
    if (sort <= MEETING) item.title = `${texts[lifelines[from]]} → ${texts[lifelines[to]]}: ${texts[text]}`;
    if (line >= 0) item.onclick = () => quote(new Place(line));
    return item;
  };
  const list = make("ol", { id: "steps" }, make("li.names", {}, make("b"),
    make("div.lanes", {}, lifelines.map((name) => make("span", { title: texts[name] }, texts[name])))));
  list.style.cssText = `--column: ${COLUMN}%; min-width: ${40 + 46 * lifelines.length}px`;
  const lastMarked = numbered.findLastIndex(([number]) => marked.has(number));
  return addSome(list, numbered, showStep, Math.max(400, lastMarked + 20), make("div", {}, list));
}

// The places in its run that a row is about: those that it lists, or that its reason names.
function markedSteps(row, script) {
  if (row.cells.has("_steps")) return new Set(row.cells.get("_steps"));
  const [, step, wait] = /\bstep (\d+)( \(wait )?/.exec(row.cells.get("reason") ?? "") ?? [];
  if (!step || !script) return new Set(step ? [+step] : []);
  return new Set(stepNumbers(script).flatMap((number, i) =>
    number === +step && Boolean(wait) === isBlank(script[i].get("event")) ? [i] : []));
}

// The lines of the row's own places, and then of its steps or of its part of the picture.
function sourceOf(row, spot) {
  const own = placesIn(row.cells);
  const { nodes, edges } = spot?.figure.graph ?? {};
  let lines = (row.stored.steps ?? []).map((step) => data.steps[step][4]).filter((line) => line >= 0);
  if (!lines.length && spot && !row.test)
    lines = [...spot.edges.map((e) => edges[e]?.[3]), ...spot.nodes.map((n) => nodes[n]?.[1])];
  const places = [...own, ...[...new Set(lines)].filter((line) => line >= 0).map((line) => new Place(line))];
  const seen = new Set();
  return places.filter(({ path, line }) => line > 0 && !seen.has(path + line) && seen.add(path + line));
}

const about = make("div", { id: "about" });
const quoted = make("ul.source", { id: "quoted" });
const quote = (place) => quoted.replaceChildren(quoteOf(place));
const picture = new PicturePane(quote);
const detail = make("aside", {}, about, picture.element, quoted);

// Without a spot, the first picture shows with nothing lit.
function showPicture(spot) {
  picture.element.hidden = !figures.length;
  if (figures.length) picture.show(spot || { figure: figures[0], nodes: [], edges: [] });
}

// With no row, the first picture has the pane to itself.
function showDetail(row, close) {
  quoted.replaceChildren();
  about.replaceChildren();
  picture.view.replaceChildren();
  if (!row) return showPicture(null);

  const run = row.test ?? row;
  const script = run.cells.get("script");
  const isScript = isRecords(script);
  const marked = markedSteps(row, isScript && script);
  const steps = isScript ? showScript(script, marked) : run.stored.steps && showSteps(run.stored, marked);
  const states = isScript ? script.flatMap((entry) => entry.get("states") ?? []) : [row.heading.title];
  const spot = spotOf(row) || spotAt(placesIn(row.cells)) || spotOf(run) || spotCalled([...new Set(states)]);
  const places = sourceOf(row, spot);
  const isShownBelow = ([name, value]) => name === "reason" || (name === "test" && row.test) ||
    (name === "at" && value instanceof Place) || (name === "notes" && isScript) ||
    (steps && !row.test && Array.isArray(value) && ["events", "trace", "script"].includes(name));
  // The run matters more than a table of where it ends.
  const cells = otherCells(row).filter((cell) => !isShownBelow(cell));
  const later = cells.filter(([, value]) => steps && isRecords(value));
  about.append(...[
    make("h2", {}, badge(row), row.heading.tag && make("small", {}, row.heading.tag),
      make("a", { href: row.link, title: "The link to this row" }, row.heading.title),
      button("×", close, { ariaLabel: "Close" })),
    row.cells.has("reason") && !row.heading.used.has("reason") && make("p", {}, brief(row.cells.get("reason"))),
    showCells(cells.filter((cell) => !later.includes(cell))),
    row.stored.abridged && make("p.note", {},
      "The page had no room for the whole of this row. -show includes it, and so does -emit=json."),
    (steps || row.test) && make("h3", {}, "Steps", row.test && [" of ", make("a", { href: run.link }, run.heading.title)],
      marked.size > 0 && !isScript && make("small", {}, ` marked: ${brief([...marked])}`)),
    steps,
    showCells(later),
    places.length > 0 && make("h3", {}, "Source"),
    addSome(make("ul.source"), places, quoteOf, 12),
  ].filter(Boolean));
  showPicture(spot);
  about.scrollTo(0, 0);
  const mark = about.querySelector(".marked")?.getBoundingClientRect();
  const pane = about.getBoundingClientRect();
  if (mark?.bottom > pane.bottom) about.scrollTop = mark.top - pane.top - pane.height / 2;
}
