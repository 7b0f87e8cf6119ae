// The picture pane. It shows a figure as Graphviz laid it out, or else the chosen
// nodes between their neighbours, which it lays out itself.

const figures = all("figure", byId("figures").content).map((element) => ({
  title: element.querySelector("figcaption").textContent,
  caption: element.querySelector("p").textContent,
  image: element.querySelector("svg"),
  number: element.dataset.graph && +element.dataset.graph,
  graph: data.graphs[element.dataset.graph] ?? { nodes: [], edges: [] },
}));

const nameOfNode = (graph, node) => texts[graph.nodes[node][0]].split("\n")[0];

// A row's part of a picture is a spot: {figure, nodes, edges}.
function spotOf(row) {
  const [number, nodes, edges] = row.stored.spots?.[0] ?? [];
  const figure = figures.find((f) => f.number === number);
  return nodes && figure && { figure, nodes, edges, color: row.stored.color };
}

// The nodes with these names, in the first figure that has any.
function spotCalled(names) {
  for (const figure of figures) {
    figure.byName ??= new Map(figure.graph.nodes.map((_, n) => [nameOfNode(figure.graph, n), n]));
    const nodes = names.map((name) => figure.byName.get(name)).filter((n) => n !== undefined);
    if (nodes.length) return { figure, nodes, edges: [] };
  }
}

// The first figure of each unit shows it as it was written.
const unitOf = (figure) => figure.title.replace(/ \([^(]*\)$/, "");
const written = figures.filter((f) => f === figures.find((other) => unitOf(other) === unitOf(f)));

// The nodes and edges that were written at these places, in the first figure that has any.
function spotAt(places) {
  const wanted = new Set(places.filter((p) => p.line).map((p) => String(data.lines[p.index].slice(0, 3))));
  const among = (elements) => elements.flatMap((element, n) =>
    wanted.has(String(data.lines[element.at(-1)]?.slice(0, 3))) ? [n] : []);
  for (const figure of wanted.size ? written : []) {
    const [nodes, edges] = [among(figure.graph.nodes), among(figure.graph.edges)];
    if (nodes.length || edges.length) return { figure, nodes, edges };
  }
}

// The colours that results give to the nodes and edges of a figure, as "n3" and "e3".
function colorsOn(figure) {
  if (figure.colors) return figure.colors;
  figure.colors = new Map();
  for (const { stored } of sections.flatMap((s) => s.tables).flatMap((t) => t.rows))
    for (const [number, nodes, edges] of stored.color ? stored.spots : [])
      if (number === figure.number)
        for (const id of [...nodes.map((n) => "n" + n), ...edges.map((e) => "e" + e)])
          figure.colors.set(id, stored.color);
  return figure.colors;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The arrows that touch the nodes of `centre`; parallel edges are one arrow.
function arrowsAround(spot, centre) {
  const [arrows, lit, colors] = [new Map(), new Set(spot.edges), colorsOn(spot.figure)];
  spot.figure.graph.edges.forEach(([from, to, text], edge) => {
    if (!centre.has(from) && !centre.has(to)) return;
    const arrow = arrows.get(`${from} ${to}`) ?? { from, to, labels: new Set() };
    arrows.set(`${from} ${to}`, arrow);
    if (texts[text]) arrow.labels.add(texts[text]);
    arrow.color ??= colors.get("e" + edge);
    arrow.isLit ||= lit.has(edge);
  });
  return [...arrows.values()].sort((a, b) => !a.color - !b.color);
}

// Three columns: what leads to the spot, the spot, and what it leads to.
function drawNearby(spot, most) {
  const { graph, number } = spot.figure;
  const [LETTER, HEIGHT, GAP] = [7, 24, 96];
  const ends = spot.edges.flatMap((edge) => graph.edges[edge].slice(0, 2));
  const chosen = [...new Set([...spot.nodes, ...ends])];
  const centre = new Set(chosen.slice(0, 5 * most));
  const arrows = arrowsAround(spot, centre);
  const after = new Set(arrows.map((a) => a.to).filter((n) => !centre.has(n)));
  const before = new Set(arrows.map((a) => a.from).filter((n) => !centre.has(n) && !after.has(n)));
  const columns = [[...before].slice(0, most), [...centre], [...after].slice(0, most)];
  const shorten = (text) => text.length <= 26 ? text : "…" + text.slice(-25).replace(/^[a-z.]*\./, "");

  const pitches = [HEIGHT + 8, HEIGHT + 40, HEIGHT + 8];
  const height = 30 + Math.max(...columns.map((nodes, c) => nodes.length * pitches[c]));
  const boxes = new Map();
  let width = 8;
  columns.forEach((nodes, column) => {
    const names = nodes.map((n) => shorten(nameOfNode(graph, n)));
    const w = 16 + LETTER * Math.max(0, ...names.map((name) => name.length));
    const top = (height - (nodes.length - 1) * pitches[column]) / 2;
    nodes.forEach((n, i) =>
      boxes.set(n, { x: width, y: top + i * pitches[column], w, column, name: names[i] }));
    width += w + (column < 2 ? GAP : 8);
  });

  const image = draw("svg", { width, height, viewBox: `0 0 ${width} ${height}`, class: "nearby" });
  for (const arrow of arrows)
    if (boxes.has(arrow.from) && boxes.has(arrow.to))
      image.append(drawArrow(arrow, boxes.get(arrow.from), boxes.get(arrow.to), HEIGHT, pitches[1]));
  for (const [n, { x, y, w, column, name }] of boxes)
    image.append(draw("g", { id: `f${number}n${n}`, class: column === 1 ? "node lit" : "node" },
      draw("title", {}, texts[graph.nodes[n][0]]),
      draw("rect", { x, y: y - HEIGHT / 2, width: w, height: HEIGHT, rx: 6,
        stroke: colorsOn(spot.figure).get("n" + n) ?? "#57606a" }),
      draw("text", { x: x + w / 2, y: y + 4 }, name)));
  return { image, leftOut: before.size + after.size + chosen.length - boxes.size };
}

function drawArrow({ labels, color, isLit }, from, to, height, pitch) {
  const down = Math.sign(to.y - from.y);
  let path, tip, turn, text;
  if (from.column !== to.column) {
    const way = Math.sign(to.column - from.column);
    const [x1, x2] = way > 0 ? [from.x + from.w, to.x] : [from.x, to.x + to.w];
    const [y1, y2, middle] = [from.y - 4 * way, to.y - 4 * way, (x1 + x2) / 2];
    path = `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
    [tip, turn] = [[x2, y2], way > 0 ? 0 : 180];
    const [x, y, toRight] = from.column === 1 ? [x2, y2, way < 0] : [x1, y1, way > 0];
    text = { x: x + (toRight ? 10 : -10), y: y + (way > 0 ? -2 : 9), "text-anchor": toRight ? "start" : "end" };
  } else if (Math.abs(to.y - from.y) === pitch) {
    const x = from.x + from.w / 2 + 8 * down;
    [tip, turn] = [[x, to.y - down * height / 2], 90 * down];
    path = `M${x} ${from.y + down * height / 2}L${tip}`;
    text = { x: x + 6 * down, y: (from.y + to.y) / 2 + 3, "text-anchor": down > 0 ? "start" : "end" };
  } else {
    const [x, y1, y2] = [from.x + from.w, from.y - 7, to.y + 7];
    path = `M${x} ${y1}C${x + 44} ${y1 - 12} ${x + 44} ${y2 + 12} ${x} ${y2}`;
    [tip, turn] = [[x, y2], 195];
    text = { x: x + 36, y: (y1 + y2) / 2 - 8, "text-anchor": "start" };
  }
  const words = [...labels].join(", ");
  return draw("g", { class: isLit ? "edge lit" : "edge", color: color ?? (isLit ? "#0b5fd0" : "#6e7781") },
    draw("title", {}, words),
    draw("path", { d: path, class: "line" }),
    draw("path", { d: "M0 0l-8 -3.5v7z", transform: `translate(${tip}) rotate(${turn})` }),
    draw("text", text, words.length > 16 ? words.slice(0, 15) + "…" : words));
}

class PicturePane {
  static NEIGHBOURS = 10;

  // `quote` gets the source line of an element that is clicked.
  constructor(quote) {
    this.menu = make("select", { ariaLabel: "Picture" }, figures.map((f) => new Option(f.title)));
    this.menu.onchange = () => this.show({ figure: figures[this.menu.selectedIndex], nodes: [], edges: [] });
    this.toggle = button("", () => this.show(this.spot, !this.isNearby), { id: "nearby" });
    this.caption = make("p.note");
    this.view = make("div", { id: "view", tabIndex: 0 });
    this.element = make("div", { id: "picture" },
      make("div.tools", {}, this.menu, this.toggle,
        button("−", () => this.zoom(this.scale / 1.3), { ariaLabel: "Zoom out" }),
        button("+", () => this.zoom(this.scale * 1.3), { ariaLabel: "Zoom in" }),
        button("Fit", () => this.zoom(this.fit())),
        button("⤢", () => this.enlarge(), { ariaLabel: "Fill the window" })),
      this.view, this.caption);

    this.view.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(this.scale * Math.exp(-event.deltaY / 300));
    }, { passive: false });
    this.view.onpointerdown = () => { this.dragged = 0; };
    this.view.onpointermove = (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse") return;
      this.view.scrollBy(-event.movementX, -event.movementY);
      this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    };
    this.view.onclick = (event) => {
      const [, sort, n] = event.target.closest(".node, .edge")?.id.match(/([ne])(\d+)$/) ?? [];
      const { figure } = this.spot;
      const element = sort && figure.graph[sort === "n" ? "nodes" : "edges"][n];
      if (!element || this.dragged > 4) return;
      if (this.isNearby) this.show({ figure, nodes: [+n], edges: [] }, true);
      else this.show({ figure, nodes: sort === "n" ? [+n] : [], edges: sort === "e" ? [+n] : [] }, false);
      if (element.at(-1) >= 0) quote(new Place(element.at(-1)));
    };
  }

  // Unless told, it shows only the neighbours where the whole would hide the spot.
  show(spot, nearby, most = PicturePane.NEIGHBOURS) {
    const FEW = 8, TANGLE = 60;
    const { figure, nodes, edges } = (this.spot = spot);
    const ids = [...nodes.map((n) => `f${figure.number}n${n}`), ...edges.map((e) => `f${figure.number}e${e}`)];
    figure.parts ??= new Map(figure.image ? all(".node, .edge", figure.image).map((e) => [e.id, e]) : []);
    const lit = ids.map((id) => figure.parts.get(id)).filter(Boolean);
    const canBeNear = ids.length > 0 && figure.graph.nodes.length > 0;
    this.isNearby = canBeNear &&
      (nearby ?? (lit.length < ids.length || (figure.graph.nodes.length > TANGLE && ids.length <= FEW)));
    this.menu.selectedIndex = figures.indexOf(figure);
    this.toggle.hidden = !canBeNear || !figure.image;
    this.toggle.textContent = this.isNearby ? "Whole" : "Nearby";

    let image = figure.image;
    if (this.isNearby) {
      const near = drawNearby(spot, most);
      image = near.image;
      this.caption.replaceChildren("Click a neighbour to move to it. ", near.leftOut
        ? button(`${digits.format(near.leftOut)} more`, () => this.show(spot, true, 5 * most)) : "");
    } else {
      for (const element of image ? all(".lit", image) : []) element.classList.remove("lit");
      for (const element of lit) element.classList.add("lit");
      image?.classList.toggle("choosing", lit.length > 0);
      image?.classList.toggle("toned", Boolean(spot.color));
      this.caption.textContent =
        (lit.length < ids.length ? "Part of this row lies outside the summarised picture. " : "") + figure.caption;
    }
    if (image !== this.view.firstChild) {
      this.view.replaceChildren(image ?? "");
      // It shrinks to fit, but only while its text stays legible.
      if (image) this.zoom(Math.max(0.7, this.fit()));
    }
    if (nearby !== false || !lit.some((e) => e.matches(":hover")))
      this.reveal(this.view.querySelector(".node.lit, .edge.lit") ?? this.view.querySelector(".node"));
  }

  fit() {
    const { width, height } = this.view.firstChild?.viewBox?.baseVal ?? {};
    return Math.min(1.2, (this.view.clientWidth - 4) / width, (this.view.clientHeight - 4) / height);
  }

  // The middle of the view stays where it is.
  zoom(scale) {
    const { view } = this, image = view.firstChild;
    if (!image?.viewBox) return;
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    this.scale = Math.min(4, Math.max(0.02, scale));
    image.style.width = image.viewBox.baseVal.width * this.scale + "px";
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  }

  enlarge(state) {
    this.element.classList.toggle("large", state);
    this.zoom(this.fit());
  }

  // Unlike scrollIntoView, this leaves the page itself where it is.
  reveal(element) {
    if (!element) return this.view.scrollTo(0, 0);
    const [pane, box] = [this.view, element].map((e) => e.getBoundingClientRect());
    this.view.scrollBy(box.x + box.width / 2 - pane.x - pane.width / 2,
      box.y + box.height / 2 - pane.y - pane.height / 2);
  }
}
