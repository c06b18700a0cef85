// Only a screenful of rows is ever in the page, so that thousands of submissions stay quick.
const PAGE = 200;
const element = (id) => document.getElementById(id);
const headers = [...element("submissions").tHead.rows[0].cells];
const rows = JSON.parse(element("data").textContent).map(([page, ...cells]) => ({
  page,
  cells,
  words: cells.filter((cell) => typeof cell === "string").join(" ").toLowerCase(),
}));
const { compare } = new Intl.Collator(undefined, { numeric: true });
let shown = PAGE;

function render() {
  const terms = element("search").value.toLowerCase().split(/\s+/);
  const matches = rows.filter(({ words }) => terms.every((term) => words.includes(term)));
  element("submissions").tBodies[0].replaceChildren(...matches.slice(0, shown).map(tableRow));
  element("count").textContent = `${matches.length} of ${rows.length}`;
  element("more").hidden = matches.length <= shown;
}

function tableRow({ page, cells }) {
  const row = document.createElement("tr");
  cells.forEach((value, column) => {
    const cell = row.insertCell();
    cell.className = headers[column].className;
    if (column === 0) {
      const link = cell.appendChild(document.createElement("a"));
      link.href = `students/${page}.html`;
      link.textContent = value;
    } else {
      cell.textContent = typeof value === "number" ? value.toFixed(2) : value;
    }
  });
  return row;
}

headers.forEach((header, column) => {
  const order = header.className === "number" ? (a, b) => (a ?? -1) - (b ?? -1) : compare;
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((a, b) => sign * order(a.cells[column], b.cells[column]));
    render();
  });
});
element("search").addEventListener("input", () => {
  shown = PAGE;
  render();
});
element("more").addEventListener("click", () => {
  shown += 5 * PAGE;
  render();
});
render();
