"use strict";
// Reads the data that PageData.h describes, and puts rows into words. No part of
// the script parses text as markup, so a model's text stays text.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

// Makes an element, as in make("p.note", {title}, "text"). Empty children are dropped.
function make(kind, properties, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}
const button = (text, onclick, more) => make("button", { onclick, ...more }, text);

const data = JSON.parse(byId("data").textContent);
const texts = data.texts;
// The numbers of Urgency in Status.h.
const [FAILURE, WORK, NONE] = [0, 2, 4];

class Place {
  constructor(index) {
    const [path, line, column, ...parts] = data.lines[index];
    Object.assign(this, { index, path: texts[path], line, column });
    this.parts = parts.map((part) => texts[part]);
  }
  toString() {
    // A file that is not text, such as a jar, has no lines.
    return this.path.split("/").pop() + (this.line ? `:${this.line}:${this.column}` : "");
  }
}

// A record becomes a Map, and a source location a Place.
function decode(value) {
  if (typeof value === "number") return texts[value];
  if (typeof value === "string") return Number.isSafeInteger(+value) || /[.e]/.test(value) ? +value : value;
  if (Array.isArray(value)) return value.map(decode);
  if (value?.at !== undefined) return new Place(value.at);
  if (!value?.cells) return value;
  const record = new Map();
  for (let i = 0; i < value.cells.length; i += 2)
    record.set(texts[value.cells[i]], decode(value.cells[i + 1]));
  return record;
}

const isBlank = (value) =>
  value === null || value === undefined || value.length === 0 || value.size === 0;

const isRecords = (value) =>
  Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof Map);

const LABELS = new Map(Object.entries({
  at: "Source", id: "ID", generic: "Generic stubs", specific: "Specific stubs",
  all: "Classes involved", stubbed: "Classes to stub",
}));

// "strongCuts" reads "Strong cuts".
function label(name) {
  const words = name.replace(/(?<=[a-z0-9])[A-Z]/g, (letter) => " " + letter.toLowerCase());
  return LABELS.get(name) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

const digits = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const counted = (count, noun) => `${digits.format(count)} ${noun}${count === 1 ? "" : "s"}`;

function duration(ms) {
  const [unit, size] = [["h", 3600000], ["min", 60000], ["s", 1000]].find(([, n]) => ms % n === 0) ?? ["ms", 1];
  return `${digits.format(ms / size)} ${unit}`;
}

// A value on one line, with at most `most` items of a list.
function brief(value, most = 12) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number")
    return Math.abs(value) < 1 ? String(+value.toPrecision(3)) : digits.format(value);
  if (value instanceof Map) return [...value].map(([name, v]) => `${name} = ${literal(v)}`).join(", ");
  if (!Array.isArray(value)) return String(value ?? "");
  const items = value.slice(0, most).map((item) => brief(item));
  return items.join(", ") + (value.length > most ? ", …" : "");
}

// Where room is short, "org.app.model.Order" reads "…model.Order".
const lessPackages = (text) => text.replace(/\b(?:[a-z]\w*\.){2,}(?=[a-z]\w*\.[A-Z])/g, "…");

// A value of the model, such as a variable's, as the model would write it.
function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value instanceof Map) return `{${brief(value)}}`;
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

class Row {
  constructor(stored, table) {
    this.stored = stored;
    this.table = table;
    this.status = texts[stored.status] ?? "";
    this.urgency = stored.urgency ?? NONE;
  }
  get link() {
    return `#s${this.table.section}/${encodeURIComponent(this.table.name)}/${this.stored.number}`;
  }
  // Every cell that says something, but for the status, which is a badge.
  get cells() {
    return (this.decoded ??= new Map([...decode(this.stored)].filter(([name, value]) =>
      !isBlank(value) && !(value === this.status && ["status", "verdict", "change"].includes(name)))));
  }
  // The row of the test that this one names: in its own pass, or else in the nearest before.
  get test() {
    const id = this.cells.get("test");
    for (let number = this.table.section; id && number >= 0; --number)
      for (const table of sections[number].tables)
        if (table.ids().has(id)) return table.ids().get(id);
    return undefined;
  }
  get heading() {
    return (this.worded ??= headingOf(this));
  }
}

// What to call a row: its title, the kind of thing that it is, and the cells that they use.
function headingOf(row) {
  const used = new Set();
  const take = (...names) => {
    const name = names.find((n) => row.cells.has(n) && !used.has(n));
    used.add(name);
    return name ? brief(row.cells.get(name)) : "";
  };
  const tag = take("criterion", "kind", !row.test && "test");
  let title = take("name", "subject", "id", "description");
  if (row.cells.has("from") && row.cells.has("to")) {
    const [step, event] = [`${take("from")} → ${take("to")}`, take("event", "message")];
    title += (title && ": ") + step + (event && " : " + event);
  }
  if (!title && row.cells.has("covered") && row.cells.has("total"))
    title = `${take("covered")} of ${take("total")} covered`;
  const [name, value] = [...row.cells].find(([n]) => !used.has(n) && n[0] !== "_") ?? [];
  if (title || !name) return { title: title || tag, tag: title && tag, used };
  // A list is no title in full, so it stays among the cells.
  if (!Array.isArray(value)) used.add(name);
  const isCount = typeof value === "number" || typeof value === "boolean";
  return { title: (isCount ? label(name) + " " : "") + brief(value), tag, used, named: name };
}

// The cells that the heading leaves.
const otherCells = (row) =>
  [...row.cells].filter(([name]) => name[0] !== "_" && !row.heading.used.has(name));

// The rest of a row's one line. Its reason or its events say the most.
function summaryOf(row) {
  const cells = new Map(otherCells(row));
  if (cells.has("reason")) return brief(cells.get("reason"));
  cells.delete(row.heading.named);
  const events = cells.get("events");
  if (Array.isArray(events)) return `${counted(events.length, "step")}: ${brief(events)}`;
  // With nothing else to say, its line of the model says more than that line's number.
  const place = cells.size === 1 && cells.get("at");
  if (place instanceof Place && place.line) return place.parts.join("");
  const isLong = (value) => Number(Array.isArray(value) && value.length > 3);
  return [...cells]
    .filter(([name, value]) => value !== false && !(name === "unknown" && value === 0))
    .sort((a, b) => isLong(a[1]) - isLong(b[1]))
    .map(([name, value]) => value === true ? label(name) : `${label(name)}: ${brief(value, 4)}`)
    .join(" · ");
}

class Table {
  constructor(section, name, rows, total) {
    Object.assign(this, { section, name, total });
    this.rows = rows.map((row) => new Row(row, this)).sort((a, b) => a.urgency - b.urgency);
    this.urgency = Math.min(this.rows[0]?.urgency ?? NONE, NONE);
  }
  // The rows that have an id, by that id.
  ids() {
    const hasId = ({ stored }) => stored.cells.some((item, i) => i % 2 === 0 && texts[item] === "id");
    return (this.byId ??= new Map(this.rows.filter(hasId).map((row) => [row.cells.get("id"), row])));
  }
}

// A field that holds a long list or a run is a table, so that it can be searched and opened.
function readSection(stored, number) {
  const tables = stored.tables.map((t) => new Table(number, texts[t.name], t.rows, t.total));
  const facts = [];
  for (const field of stored.fields) {
    const [name, value] = field.cells;
    if (field.steps || field.spots) {
      tables.push(new Table(number, texts[name], [{ ...field, number: 1 }], 1));
    } else if (Array.isArray(value) && value.length > 4) {
      const rows = value.map((item, i) => ({ number: i + 1, cells: item?.cells ?? [name, item] }));
      tables.push(new Table(number, texts[name], rows, rows.length));
    } else if (texts[name][0] !== "_" && !isBlank(decode(value))) {
      facts.push([texts[name], decode(value)]);
    }
  }
  // What a pass gives as a field is its answer, and so precedes its other tables.
  tables.unshift(...tables.splice(stored.tables.length));
  const rank = (table) => table.urgency <= WORK ? table.urgency : WORK + 1;
  // Of two tables of failures, the shorter sums the other up.
  const size = (table) => table.urgency === FAILURE ? table.total : 0;
  return { facts, tables: tables.sort((a, b) => rank(a) - rank(b) || size(a) - size(b)) };
}

const sections = data.sections.map(readSection);
const badge = (row) => row.status && make(`span.badge.u${row.urgency}`, {}, row.status);
