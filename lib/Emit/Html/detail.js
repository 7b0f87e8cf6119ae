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
  if (value.length && value.every((item) => item instanceof Map)) return showRecords(value);
  return addSome(make("div"), value, (item) => chip(brief(item, Infinity)), 12);
}

// A list of records is a table, with a number for each. `first` is the first number.
function showRecords(records, first = 1, marked = new Set()) {
  const names = [...new Set(records.flatMap((r) => [...r.keys()].filter((n) => !isBlank(r.get(n)))))];
  // In a script, what the test does comes before what it then sees.
  const place = (name) => ["given", "wait", "data", "event"].indexOf(name);
  if (first === 0) names.sort((a, b) => place(b) - place(a));
  const body = make("tbody");
  const head = make("tr", {}, ["#", ...names].map((name) => make("th", {}, label(name))));
  const showRecord = (record, i) => {
    const line = make(marked.has(first + i) ? "tr.marked" : "tr", {},
      make("td", {}, first + i ? String(first + i) : "start"),
      names.map((name) => make("td", {}, !isBlank(record.get(name)) && showValue(record.get(name)))));
    const spot = Array.isArray(record.get("states")) && spotCalled(record.get("states"));
    if (spot) Object.assign(line, { tabIndex: 0, onfocus: () => showPicture(spot) });
    return line;
  };
  return addSome(body, records, showRecord, 200,
    make("div.wide", {}, make("table", {}, make("thead", {}, head), body)));
}

const showCells = (cells) => make("dl", {}, cells.map(([name, value]) =>
  make("div", {}, make("dt", {}, label(name)), make("dd", {}, showValue(value)))));

// A sequence diagram with a numbered line for each step.
function showSteps({ lifelines, steps }, marked) {
  const [MEETING, COLUMN] = [2, 100 / lifelines.length]; // See Sequence::Sort.
  let count = 0;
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

// The steps that a row is about: those that it lists, or that its reason names.
function markedSteps(row) {
  const named = /\bstep (\d+)/.exec(row.cells.get("reason") ?? "");
  return new Set(row.cells.get("_steps") ?? (named ? [+named[1]] : []));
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
  return places.filter(({ path, line }) => !seen.has(path + line) && seen.add(path + line));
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
  const [script, marked] = [run.cells.get("script"), markedSteps(row)];
  const isScript = Array.isArray(script) && script.every((entry) => entry instanceof Map);
  const steps = isScript ? showRecords(script, 0, marked) : run.stored.steps && showSteps(run.stored, marked);
  const states = isScript ? script.flatMap((entry) => entry.get("states") ?? []) : [row.heading.title];
  const spot = spotOf(row) || spotOf(run) || spotCalled([...new Set(states)]);
  const places = sourceOf(row, spot);
  const isShownBelow = ([name, value]) => name === "reason" || (name === "test" && row.test) ||
    (name === "at" && value instanceof Place) || (name === "notes" && isScript) ||
    (steps && !row.test && Array.isArray(value) && ["events", "trace", "script"].includes(name));
  about.append(...[
    make("h2", {}, badge(row), row.heading.tag && make("small", {}, row.heading.tag),
      make("a", { href: row.link, title: "The link to this row" }, row.heading.title),
      button("×", close, { ariaLabel: "Close" })),
    row.cells.has("reason") && !row.heading.used.has("reason") && make("p", {}, brief(row.cells.get("reason"))),
    showCells(otherCells(row).filter((cell) => !isShownBelow(cell))),
    row.stored.abridged && make("p.note", {},
      "The page had no room for the whole of this row. -show includes it, and so does -emit=json."),
    (steps || row.test) && make("h3", {}, "Steps", row.test && [" of ", make("a", { href: run.link }, run.heading.title)],
      marked.size > 0 && make("small", {}, ` marked: ${brief([...marked])}`)),
    steps,
    places.length > 0 && make("h3", {}, "Source"),
    addSome(make("ul.source"), places, quoteOf, 12),
  ].filter(Boolean));
  showPicture(spot);
  about.scrollTo(0, 0);
  const mark = about.querySelector(".marked")?.getBoundingClientRect();
  const pane = about.getBoundingClientRect();
  if (mark?.bottom > pane.bottom) about.scrollTop = mark.top - pane.top - pane.height / 2;
}
