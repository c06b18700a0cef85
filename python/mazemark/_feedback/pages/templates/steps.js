// Lets the reader move through each table of steps, and highlights the current step's line.
for (const steps of document.querySelectorAll(".steps")) {
  const rows = [...steps.querySelectorAll("tbody tr")];
  const lines = [...steps.querySelectorAll(".listing span")];
  const [back, next] = steps.querySelectorAll("button");
  let current = 0;

  // Only the box scrolls, so that the page stays where the reader has it.
  const reveal = (item, box) => {
    const [inner, outer] = [item, box].map(each => each.getBoundingClientRect());
    if (inner.top < outer.top || inner.bottom > outer.bottom) {
      box.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    }
  };

  const go = wanted => {
    rows[current].removeAttribute("aria-current");
    current = Math.max(0, Math.min(wanted, rows.length - 1));
    const row = rows[current];
    row.setAttribute("aria-current", "step");
    reveal(row, row.closest(".rows"));
    for (const line of lines) {
      if (line.classList.toggle("now", line.dataset.at === row.dataset.at)) reveal(line, line.parentNode);
    }
    back.ariaDisabled = current === 0;
    next.ariaDisabled = current === rows.length - 1;
    const spoken = Object.assign(document.createElement("span"), {
      className: "spoken",
      textContent: `: ${[...row.cells].map(cell => cell.textContent).join(", ")}`,
    });
    steps.querySelector("output").replaceChildren(`Step ${current + 1} of ${rows.length}`, spoken);
  };

  back.onclick = () => go(current - 1);
  next.onclick = () => go(current + 1);
  rows.forEach((row, at) => row.onclick = () => go(at));
  // In the listing, the arrows still scroll.
  steps.lastElementChild.onkeydown = event => {
    const wanted = {
      ArrowUp: current - 1, ArrowLeft: current - 1, ArrowDown: current + 1, ArrowRight: current + 1,
      Home: 0, End: rows.length,
    }[event.key];
    if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(wanted);
  };
  steps.querySelector(".controls").hidden = false;
  go(0);
  for (const line of steps.querySelectorAll(".likeliest")) reveal(line, line.parentNode);
}
