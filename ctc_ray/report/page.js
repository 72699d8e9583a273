// Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const { clusters, progress } = JSON.parse(byId("data").textContent);
const PAGE = 25;
let matches = [];
let listed = 0;

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function marked(text, phrases) {
  const escaped = phrases.filter(Boolean).map((phrase) => phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(${escaped.join("|")})`, "i"));
  return pieces.map((piece, at) => (at % 2 ? make("mark", {}, piece) : piece));
}

const query = () => byId("search").value.trim().toLowerCase();
const holds = (text) => text.toLowerCase().includes(query());

function entry(cluster) {
  const [name, ...further] = cluster.labels;
  const size = make("span", { className: "size" }, cluster.size.toLocaleString("en"));
  const aside = make("span", { className: "note" }, " ", [...further, cluster.group].filter(Boolean).join(" · "));
  const details = make("details", {}, make("summary", {}, size, make("b", {}, name), aside));
  const fill = () => {
    const found = cluster.documents.filter(([, text]) => holds(text));
    const shown = found.length ? found : cluster.documents;
    const scores = cluster.scores.map((value, at) => `${at < 5 ? `f${at + 1}` : "relevance"} ${value.toFixed(2)}`);
    const facts = [cluster.id, `${shown.length} of ${cluster.size.toLocaleString("en")} shown`, ...scores];
    const item = ([id, text]) =>
      make("li", { dir: "auto" }, make("span", { className: "note" }, id, " "), ...marked(text, [query(), ...cluster.labels]));
    details.append(make("p", { className: "note" }, facts.join(" · ")), make("ul", {}, ...shown.map(item)));
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function listUpTo(count) {
  byId("list").append(...matches.slice(listed, count).map(entry));
  listed = Math.max(listed, Math.min(count, matches.length));
  byId("more").hidden = listed === matches.length;
}

// Squarified layout (Bruls, Huizing and van Wijk): fill a strip along the short side while its tiles get squarer.
function layOut(sizes, width, height) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const tiles = [];
  let [left, top] = [0, 0];
  while (tiles.length < areas.length) {
    const wide = width - left >= height - top;
    const side = wide ? height - top : width - left;
    const first = tiles.length;
    const oblong = (sum, last) => Math.max((side ** 2 * areas[first]) / sum ** 2, sum ** 2 / (side ** 2 * areas[last]));
    let [last, sum] = [first, areas[first]];
    while (last + 1 < areas.length && oblong(sum + areas[last + 1], last + 1) <= oblong(sum, last)) sum += areas[++last];
    const depth = sum / side;
    let along = 0;
    for (const area of areas.slice(first, last + 1)) {
      tiles.push(wide ? [left, top + along, depth, area / depth] : [left + along, top, area / depth, depth]);
      along += area / depth;
    }
    if (wide) left += depth;
    else top += depth;
  }
  return tiles;
}

function drawTreemap() {
  const map = byId("treemap");
  const shown = matches.filter((cluster) => cluster.id !== "other").slice(0, Math.round(map.clientWidth / 18));
  map.style.height = shown.length ? "" : "0";
  const tiles = layOut(shown.map((cluster) => cluster.size), map.clientWidth, map.clientHeight);
  map.replaceChildren(
    ...shown.map((cluster, at) => {
      const [left, top, width, height] = tiles[at];
      const size = cluster.size.toLocaleString("en");
      const words = width > 44 && height > 26 ? [make("span", {}, cluster.labels[0]), make("small", {}, size)] : [];
      const tile = make("button", { title: `${cluster.labels[0]} (${size})` }, ...words);
      tile.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px;
        background:hsl(${205 - (70 * at) / shown.length} 55% ${78 + (10 * at) / shown.length}%)`;
      tile.onclick = () => {
        listUpTo(at + 1);
        byId("list").children[at].open = true;
        byId("list").children[at].scrollIntoView({ block: "center" });
      };
      return tile;
    }),
  );
  const rest = shown.length < matches.length - 1 ? ` The map shows the ${shown.length} largest.` : "";
  byId("count").textContent = `${matches.length.toLocaleString("en")} listed.${rest}`;
}

function drawProgress() {
  const chart = byId("progress");
  if (!chart || !progress.best.length) return;
  chart.replaceChildren();
  const add = (tag, attributes, text = "") => {
    const node = chart.appendChild(document.createElementNS(chart.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
  };
  const [total, best] = progress.best.at(-1);
  const low = Math.min(best - 0.01, ...progress.all.map(([, fitness]) => fitness));
  const x = (number) => 42 + ((chart.clientWidth - 48) * number) / total;
  const y = (fitness) => 195 - (185 * (fitness - low)) / (best - low);
  for (const fitness of [low, (low + best) / 2, best]) {
    add("line", { x1: x(0), x2: x(total), y1: y(fitness), y2: y(fitness) });
    add("text", { x: 0, y: y(fitness) + 4 }, fitness.toFixed(2));
  }
  add("text", { x: x(total), y: 215, "text-anchor": "end" }, `${total.toLocaleString("en")} evaluations`);
  for (const [number, fitness] of progress.all) add("circle", { cx: x(number), cy: y(fitness), r: 2 });
  const steps = progress.best.flatMap(([number, fitness], at) => [x(number), y(progress.best[at - 1]?.[1] ?? fitness), x(number), y(fitness)]);
  add("polyline", { points: steps.join(" ") });
}

function filter() {
  const group = byId("group").value;
  matches = clusters.filter(
    (cluster) => (!group || cluster.group === group) && (cluster.labels.some(holds) || cluster.documents.some(([, text]) => holds(text))),
  );
  listed = 0;
  byId("list").replaceChildren();
  listUpTo(PAGE);
  drawTreemap();
}

const groups = [...new Set(clusters.map((cluster) => cluster.group).filter(Boolean))].sort();
byId("group").append(new Option("All groups", ""), ...groups.map((group) => new Option(group)));
byId("group").hidden = groups.length < 2;
byId("group").onchange = byId("search").oninput = filter;
byId("more").onclick = () => listUpTo(listed + 4 * PAGE);
addEventListener("resize", () => (drawTreemap(), drawProgress()));
filter();
drawProgress();
