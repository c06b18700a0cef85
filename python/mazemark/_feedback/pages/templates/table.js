// Rows are shown a page at a time, so that the table stays quick with thousands of submissions.
const PAGE = 200;
const element = (id) => document.getElementById(id);
const headers = [...element("submissions").querySelectorAll("th[data-key]")];
const rows = JSON.parse(element("data").textContent).map(({ page, ...cells }) => ({
  page,
  cells,
  words: Object.values(cells).filter((cell) => typeof cell === "string").join(" ").toLowerCase(),
}));
const { compare } = new Intl.Collator(undefined, { numeric: true });
let shown = PAGE;

function render() {
  const terms = element("search").value.toLowerCase().split(/\s+/);
  const tutorial = element("tutorial").value;
  const matches = rows.filter(
    ({ cells, words }) =>
      (!tutorial || cells.tutorial === tutorial) && terms.every((term) => words.includes(term)),
  );
  element("submissions").tBodies[0].replaceChildren(...matches.slice(0, shown).map(tableRow));
  element("count").textContent = `${matches.length} of ${rows.length}`;
  element("more").hidden = matches.length <= shown;
}

function tableRow({ page, cells }) {
  const row = document.createElement("tr");
  for (const header of headers) {
    const cell = row.insertCell();
    const value = cells[header.dataset.key];
    cell.className = header.className;
    if (header.dataset.key === "submission") {
      cell.append(link(value, `students/${page}.html`));
    } else {
      cell.textContent = typeof value === "number" ? value.toFixed(2) : value;
    }
  }
  row.insertCell().append(link("code", `code/${page}.html`));
  return row;
}

function link(textContent, href) {
  return Object.assign(document.createElement("a"), { textContent, href });
}

// The students who have a cause are listed only when it is first opened.
const unsorted = [...rows];
for (const cause of element("causes").querySelectorAll("details")) {
  const list = () => {
    for (const [place, cost] of JSON.parse(cause.dataset.who)) {
      const { page, cells } = unsorted[place];
      const textContent = cost ? ` −${cost.toFixed(2)} ` : " ";
      const lost = Object.assign(document.createElement("span"), { textContent, className: "quiet" });
      cause.lastElementChild.append(link(cells.submission, `students/${page}.html`), lost);
    }
  };
  cause.addEventListener("toggle", list, { once: true });
}

headers.forEach((header) => {
  const column = header.dataset.key;
  const order = header.className === "number" ? (a, b) => (a ?? -1) - (b ?? -1) : compare;
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((a, b) => sign * order(a.cells[column], b.cells[column]));
    render();
  });
});
for (const filter of ["search", "tutorial"]) {
  element(filter).addEventListener("input", () => {
    shown = PAGE;
    render();
  });
}
element("more").addEventListener("click", () => {
  shown += 5 * PAGE;
  render();
});
render();
// After the Back button, the browser restores the filters only once this script has run.
addEventListener("pageshow", render);
