// The rows, one line each, under one search and the filters by status. Only a
// page of each table is in the document, so a key costs little in a run of any size.

const narrow = matchMedia("(max-width: 900px)");
const search = make("input", { type: "search", placeholder: "Search (press /)", ariaLabel: "Search" });
const found = make("span.note", { id: "found", role: "status" });
const filters = make("div", { id: "filters" });
const blocks = all("section[id]").map((element) => {
  const { facts, tables } = sections[element.id.slice(1)];
  const [shownFacts, body] = [showCells(facts), make("div")];
  shownFacts.className = "facts";
  element.querySelector("h2").after(shownFacts, body);
  return { element, shownFacts, body, tables, heading: element.querySelector("h2").firstChild.data.toLowerCase() };
});
const tables = blocks.flatMap((block) => block.tables);
let wantedStatus = null, chosen = null;

// Whether a stored value holds a text or a number that `word` matches.
function holds(value, word) {
  if (typeof value === "number") return word.inText[value] === 1;
  if (typeof value === "string") return value === word.text;
  if (Array.isArray(value)) return value.some((item) => holds(item, word));
  if (value?.cells) return value.cells.some((item, i) => i % 2 === 1 && holds(item, word));
  return value?.at >= 0 && String(new Place(value.at)).toLowerCase().includes(word.text);
}

const lowerTexts = texts.map((text) => text.toLowerCase());
const readQuery = () => search.value.toLowerCase().split(/\s+/).filter(Boolean).map((text) =>
  ({ text, inText: Uint8Array.from(lowerTexts, (other) => other.includes(text)) }));

// How well a row matches: 3 if the words end its title, 2 if they are in its title, 1 if
// they are elsewhere in it, and 0 if not.
function matchOf(row, words) {
  if (!words.every((word) => holds(row.stored, word) || holds(row.stored.status, word))) return 0;
  const title = row.heading.title.toLowerCase();
  if (!words.every((word) => title.includes(word.text))) return 1;
  const before = title.slice(0, -words.at(-1).text.length);
  return title.endsWith(words.at(-1).text) && !/\w$/.test(before) ? 3 : 2;
}

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(table, key) {
  const [sign, name] = [key[0] === "-" ? -1 : 1, key.slice(1)];
  const valueOf = (row) => {
    const value = row.cells.get(name) ?? "";
    return Array.isArray(value) ? value.length : value;
  };
  const compare = (a, b) => typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
  table.key = key;
  table.rows.sort((a, b) => (key ? sign * compare(valueOf(a), valueOf(b)) : a.urgency - b.urgency) ||
    a.stored.number - b.stored.number);
  list();
}

function sortMenu(table) {
  table.names ??= [...new Set(table.rows.slice(0, 50).flatMap((row) => [...row.cells.keys()]))]
    .filter((name) => name[0] !== "_");
  const menu = make("select", { ariaLabel: "Sort", onchange: () => sortBy(table, menu.value) },
    new Option("Sort", ""),
    table.names.flatMap((name) => [new Option(label(name) + " ↑", "+" + name), new Option(label(name) + " ↓", "-" + name)]));
  menu.value = table.key ?? "";
  return menu;
}

function showRow(row) {
  const { title, tag } = row.heading;
  row.element ??= make("a.row", { href: row.link, row },
    make("b", {}, String(row.stored.number)), badge(row), tag && make("small", {}, tag),
    make("strong", { title }, lessPackages(title)), make("span.rest", {}, lessPackages(summaryOf(row))));
  return row.element;
}

function showTable(table, count) {
  const { matches, rows, total } = table;
  const lines = make("div.rows");
  addSome(lines, matches, showRow, Math.max(count, matches.indexOf(chosen) + 1));
  return make("div.table", {},
    make("h3", {}, label(table.name), " ", make("small", {},
      (matches.length < rows.length ? digits.format(matches.length) + " of " : "") + digits.format(total)),
      count > 0 && matches.length > 4 && sortMenu(table)),
    rows.length < total && make("p.note", {}, `This page has ${digits.format(rows.length)} of these rows, ` +
      "with all that need action. -emit=json has the rest."),
    lines);
}

// Lists the rows that match. Returns the best of them.
function list() {
  const [MENTIONS, PAGE, LONG_PAGE, ALL_PAGES] = [3, 25, 200, 1000];
  const words = readQuery();
  const isNarrowed = words.length > 0 || wantedStatus !== null;
  const counts = new Map();
  let best = null, room = words.length ? LONG_PAGE : ALL_PAGES;
  for (const block of blocks) {
    const own = words.filter((word) => !(words.length > 1 && block.heading.split(": ")[0].trim() === word.text));
    for (const table of block.tables) {
      table.matches = table.rows.filter((row) => {
        row.match = own.length ? matchOf(row, own) : 1;
        if (row.match && row.status)
          counts.set(row.status, { row, count: (counts.get(row.status)?.count ?? 0) + 1 });
        return row.match && (wantedStatus ?? row.status) === row.status;
      });
      if (own.length) table.matches.sort((a, b) => b.match - a.match);
      if (table.matches[0]?.match > (best?.match ?? 0)) best = table.matches[0];
    }
  }
  for (const block of blocks) {
    const shown = block.tables.filter((table) => table.matches.length);
    block.body.replaceChildren(...shown.map((table) => {
      // Where some row is named by the search, those that only mention it wait behind a button.
      const wanted = best.match > 1
        ? Math.max(MENTIONS, table.matches.filter((row) => row.match === best.match).length)
        : Math.max(isNarrowed || tables.length === 1 ? LONG_PAGE : PAGE,
          table.matches.filter((row) => row.urgency <= WORK).length);
      const count = Math.min(wanted, table.matches.length, words.length ? 2 * PAGE : Infinity, room);
      room -= count;
      return showTable(table, count);
    }));
    block.element.hidden = isNarrowed && !shown.length;
    block.shownFacts.hidden = isNarrowed;
  }
  const total = tables.reduce((sum, table) => sum + table.matches.length, 0);
  found.textContent = isNarrowed ? counted(total, "row") : "";
  showFilters(counts);
  return best;
}

function showFilters(counts) {
  const filter = (status, ...children) => make("button", {
    ariaPressed: String(status === wantedStatus),
    onclick: (event) => {
      const position = [...filters.children].indexOf(event.currentTarget);
      wantedStatus = status === wantedStatus ? null : status;
      refresh();
      filters.children[position]?.focus();
    },
  }, children);
  const sorted = [...counts.values()].sort((a, b) => a.row.urgency - b.row.urgency);
  filters.replaceChildren(...(sorted.length || wantedStatus ? [filter(null, "All")] : []),
    ...sorted.map(({ row, count }) =>
      filter(row.status, make(`i.dot.u${row.urgency}`), `${label(row.status)} ${digits.format(count)}`)));
}

// In a narrow window the detail opens below its row.
function choose(row) {
  chosen?.element?.removeAttribute("aria-current");
  chosen = row;
  if (row) showRow(row).ariaCurrent = "true";
  if (narrow.matches && row) row.element.after(detail);
  else if (detail.parentNode !== document.body) document.body.append(detail);
  showDetail(row, () => openRow(null));
}

// Chooses a row for the reader, and puts its link in the address.
function openRow(row) {
  const previous = chosen;
  choose(row);
  history.replaceState(null, "", location.href.split("#")[0] + (row?.link ?? ""));
  (row ?? previous)?.element.focus();
}

let pending = 0;
function refresh() {
  const best = list();
  // The picture can wait for a pause in the typing.
  clearTimeout(pending);
  if (narrow.matches) choose(null);
  else pending = setTimeout(() => choose(best), 200);
}

// Opens the row that the address names. Returns whether there is one.
function follow() {
  const row = location.hash.includes("/") &&
    tables.flatMap((table) => table.rows).find((other) => other.link === location.hash);
  if (row) goTo(row);
  return Boolean(row);
}

function goTo(row) {
  if (!row.element?.isConnected) {
    chosen?.element?.removeAttribute("aria-current");
    [search.value, wantedStatus, chosen] = ["", null, row];
    list();
  }
  choose(row);
  row.element.scrollIntoView({ block: narrow.matches ? "start" : "center" });
  row.element.focus({ preventScroll: true });
}

document.onclick = (event) => {
  const row = event.target.closest(".row")?.row;
  if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  clearTimeout(pending);
  openRow(row === chosen && narrow.matches ? null : row);
};

document.onkeydown = (event) => {
  const { key, target } = event;
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: target === search && 1 }[key];
  if (key === "Escape" && picture.element.matches(".large")) {
    picture.enlarge(false);
  } else if (key === "Escape" && target !== search) {
    openRow(null);
  } else if (key === "/" && target !== search) {
    event.preventDefault();
    search.select();
    search.focus();
  } else if (step && (target === search || target.row)) {
    const rows = all(".row");
    const next = rows[rows.indexOf(target) + step];
    event.preventDefault();
    clearTimeout(pending);
    if (next) openRow(next.row);
    else if (step < 0) search.focus();
  }
};

search.oninput = refresh;
narrow.onchange = () => choose(chosen?.element?.isConnected ? chosen : openingRow());
addEventListener("hashchange", follow);
if (tables.length) document.querySelector("nav").append(make("div", {}, search, found), filters);
document.body.classList.toggle("split", figures.length > 0 || tables.length > 0);

// It starts with the row of the link, else that of -show, else the first.
const firstRow = list();

function openingRow() {
  // A picture of many rows at once, as of a difference, is the better start.
  const isAll = firstRow?.stored.color && firstRow.urgency > FAILURE && figures[0]?.graph.nodes.length < 100;
  return narrow.matches || isAll || !firstRow?.element?.isConnected ? null : firstRow;
}

if (!follow()) {
  const shown = tables.flatMap((table) => table.rows).find((row) => row.stored.shown);
  if (shown) goTo(shown);
  else choose(openingRow());
}
