"use strict";
// The URL fragment holds the view: #pos, #pos/3 for one gold label, #pos/3/5 for one cell.
const data = JSON.parse(document.getElementById("data").textContent);
const HEAT_LABELS = 20, PAGE = 50, CONTEXT = 12, FREQUENT_CONFUSIONS = 12;
const byId = (id) => document.getElementById(id);
const formatPercentage = (ratio) => (ratio === null ? "-" : (100 * ratio).toFixed(2));
const formatCount = (number) => number.toLocaleString("en");
let view;

// Children that are strings become text nodes, so corpus text is never parsed as HTML.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function parseError([sentence, word, gold, predicted, confidence, isUnknown]) {
  return { sentence, word, gold, predicted, confidence, isUnknown };
}

const getLabel = (index) => data.values[view.attr][index];
// Feature bundles are long and start alike: headings show just the values, and lines break at |.
const getShortLabel = (index) => getLabel(index).replace(/[^|=]+=(?=[^|=])/g, "");
const insertWordBreaks = (label) => label.split(/(?<=\|)/).flatMap((part, i) => (i ? [createElement("wbr", {}), part] : [part]));
const createLink = (path, ...children) => createElement("a", { href: `#${[view.attr, ...path].join("/")}` }, ...children);

function fillTable(id, header, rows, nameColumnCount) {
  const row = (tag, cells) =>
    createElement("tr", {}, ...cells.map((cell, i) => createElement(tag, { className: i < nameColumnCount ? "name" : "" }, ...[cell].flat())));
  const body = createElement("tbody", {});
  for (const cells of rows) body.append(row("td", cells));
  byId(id).replaceChildren(createElement("thead", {}, row("th", header)), body);
}

function showAccuracy() {
  byId("groups").replaceChildren(...Object.entries(view.details.groups).map(([name, group]) =>
    createElement("div", {}, `${name}, ${formatCount(group.words)} words`, createElement("strong", {}, formatPercentage(group.accuracy)),
      group.interval ? `95% interval ${group.interval.map(formatPercentage).join(" to ")}` : "")));
}

// The labels that most errors have in the given field, in the order of the label table.
function findMostConfused(errors, field) {
  const totals = new Map();
  for (const error of errors) totals.set(error[field], (totals.get(error[field]) || 0) + 1);
  const ranked = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a) || a - b);
  return { all: ranked.length, top: ranked.slice(0, HEAT_LABELS).sort((a, b) => a - b) };
}

function showHeatMap() {
  const query = byId("filter").value.toLowerCase();
  const matches = view.details.labels.map(({ label }) => label.toLowerCase().includes(query));
  const errors = view.errors.filter((error) => matches[error.gold]);
  const rows = findMostConfused(errors, "gold");
  const columns = findMostConfused(errors.filter((error) => rows.top.includes(error.gold)), "predicted").top;
  const counts = new Map();
  let maxCount = 1;
  for (const { gold, predicted } of errors) {
    const key = `${gold}/${predicted}`;
    counts.set(key, (counts.get(key) || 0) + 1);
    maxCount = Math.max(maxCount, counts.get(key));
  }
  const heading = (index, content) => createElement("th", { title: getLabel(index) }, createElement("span", {}, content));
  const cell = (gold, predicted) => {
    if (gold === predicted) return createElement("td", { className: "correct", title: `${formatCount(view.details.labels[gold].correct)} correct` });
    const errorCount = counts.get(`${gold}/${predicted}`);
    if (!errorCount) return createElement("td", {});
    const strength = Math.sqrt(errorCount / maxCount);
    const element = createElement("td", { title: `${getLabel(gold)} tagged as ${getLabel(predicted)}` }, createLink([gold, predicted], String(errorCount)));
    element.style.background = `rgba(179, 38, 30, ${strength.toFixed(2)})`;
    element.style.color = strength > 0.65 ? "#fff" : "";
    element.classList.toggle("chosen", gold === view.gold && predicted === view.predicted);
    return element;
  };
  byId("heat").replaceChildren(
    createElement("thead", {}, createElement("tr", {}, createElement("th", {}), ...columns.map((index) => heading(index, getShortLabel(index))))),
    createElement("tbody", {}, ...rows.top.map((gold) =>
      createElement("tr", {}, heading(gold, createLink([gold], getShortLabel(gold))), ...columns.map((predicted) => cell(gold, predicted))))));
  byId("shown").textContent = rows.all > rows.top.length
    ? `Showing the ${rows.top.length} most confused of ${formatCount(rows.all)}.`
    : rows.all ? "" : "No errors.";
}

function createErrorItem({ sentence, word, gold, predicted, confidence, isUnknown }) {
  const { words, location } = data.sentences[sentence];
  const start = Math.max(0, word - CONTEXT), end = word + CONTEXT + 1;
  const before = (start ? ["…"] : []).concat(words.slice(start, word));
  const after = words.slice(word + 1, end).concat(end < words.length ? ["…"] : []);
  return createElement("li", {},
    createElement("div", { dir: "auto" }, `${before.join(" ")} `, createElement("mark", {}, words[word]), ` ${after.join(" ")}`),
    createElement("small", {}, "gold ", createElement("b", { className: "gold" }, ...insertWordBreaks(getLabel(gold))),
      ", predicted ", createElement("b", { className: "predicted" }, ...insertWordBreaks(getLabel(predicted))),
      confidence === null ? "" : ` at ${(100 * confidence).toFixed(1)}%`,
      `${isUnknown ? ", unknown word" : ""} · ${location}, word ${word + 1}`));
}

function showErrors() {
  const { gold, predicted } = view;
  const errors = view.errors.filter((error) =>
    (gold === undefined || error.gold === gold) && (predicted === undefined || error.predicted === predicted));
  if (gold === undefined && !view.details.calibration) {
    byId("errors-title").textContent = "Errors";
    byId("errors-note").textContent = `All ${formatCount(errors.length)} errors, in the order of the corpus.`;
  } else if (gold === undefined) {
    byId("errors-title").textContent = "Confident disagreements";
    byId("errors-note").textContent =
      `All ${formatCount(errors.length)} errors, the most confident first. Those at the top are often mistakes in the corpus.`;
  } else {
    byId("errors-title").textContent = `${getLabel(gold)} predicted as ${predicted === undefined ? "something else" : getLabel(predicted)}`;
    byId("errors-note").replaceChildren(`${formatCount(errors.length)} of ${formatCount(view.errors.length)} errors. `, createLink([], "Show all"));
  }
  const list = byId("errors");
  list.replaceChildren();
  byId("more").onclick = () => {
    list.append(...errors.slice(list.children.length, list.children.length + PAGE).map(createErrorItem));
    byId("more").hidden = list.children.length >= errors.length;
  };
  byId("more").onclick();
}

function showLabels() {
  fillTable("labels", ["Label", "Precision", "Recall", "F1", "Words"], view.details.labels.map((row, index) => [
    row.correct < row.words ? createLink([index], ...insertWordBreaks(row.label)) : insertWordBreaks(row.label),
    formatPercentage(row.precision), formatPercentage(row.recall), formatPercentage(row.f1), formatCount(row.words)]), 1);
}

function showFrequentConfusions() {
  const indexOf = new Map(data.values[view.attr].map((value, index) => [value, index]));
  fillTable("frequent-confusions", ["Gold", "Predicted", "Words"], view.details.confusions.slice(0, FREQUENT_CONFUSIONS).map((row) => [
    insertWordBreaks(row.gold), insertWordBreaks(row.predicted), createLink([indexOf.get(row.gold), indexOf.get(row.predicted)], formatCount(row.count))]), 2);
}

function showCalibration() {
  const { error, bins } = view.details.calibration;
  byId("calibration-note").textContent = `Expected calibration error: ${formatPercentage(error)} points. ` +
    "Each bar is the accuracy in a bin of confidence, and should reach the line, the mean confidence.";
  fillTable("calibration", ["Confidence", "", "Mean", "Accuracy", "Words"], bins.map((bin) => {
    const bar = createElement("div", { className: "bar" }), tick = createElement("div", { className: "tick" });
    bar.style.width = `${100 * bin.accuracy}%`;
    tick.style.left = `${100 * bin.confidence}%`;
    return [`${Math.round(100 * bin.from)} to ${Math.round(100 * bin.to)}`, createElement("div", { className: "track" }, bar, tick),
      formatPercentage(bin.confidence), formatPercentage(bin.accuracy), formatCount(bin.words)];
  }), 1);
}

function show() {
  const [name, ...path] = location.hash.slice(1).split("/");
  const attrs = Object.keys(data.attrs), attr = attrs.includes(name) ? name : attrs[0];
  const details = data.attrs[attr];
  const [gold, predicted] = path.map(Number).filter((index) => index in data.values[attr]);
  const isNewAttr = view?.attr !== attr;
  view = { attr, details, gold, predicted, errors: data.errors[attr].map(parseError) };
  if (isNewAttr) {
    byId("filter").value = "";
    byId("attrs").replaceChildren(...attrs.map((name) => createElement("a", { href: `#${name}`, ariaCurrent: name === attr ? "page" : null }, name)));
    showAccuracy();
    showFrequentConfusions();
    // Lemmas have no label set and no probabilities.
    for (const element of document.querySelectorAll(".tags-only")) element.hidden = !details.labels;
    if (details.labels) showLabels();
    if (details.calibration) showCalibration();
  }
  if (details.labels) showHeatMap();
  showErrors();
  if (!isNewAttr) byId("errors-section").scrollIntoView({ block: "nearest" });
}

addEventListener("hashchange", show);
byId("filter").addEventListener("input", showHeatMap);
show();
