// The tutor's page: it shows one student, and turns key presses into changes to the tutor's work.
// The students' views are HTML that the grader has escaped. A tutor's words are only ever set as text.

/** @type {Desk} */
let desk;
/** @type {Student} */
let student;
/** @type {HTMLElement[]} */
let lines = [];
let cursor = 0;
let causesVisited = 0;

/** @param {string} selector @param {ParentNode} [within] */
const one = (selector, within = document) => /** @type {HTMLInputElement} */ (within.querySelector(selector));
/** @param {string} selector @param {ParentNode} [within] */
const all = (selector, within = document) => /** @type {HTMLInputElement[]} */ ([...within.querySelectorAll(selector)]);
/** @param {string} id */
const copyOf = (id) => /** @type {HTMLElement} */ (one("*", /** @type {any} */ (one(id)).content).cloneNode(true));
/** @param {string} tag @param {object} fields */
const make = (tag, fields) => /** @type {HTMLInputElement} */ (Object.assign(document.createElement(tag), fields));
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} mark */
const rounded = (mark) => String(Math.round(mark * 100) / 100);
const marking = () => markingOf(desk.work, student);
/** @param {string} key */
const nameOf = (key) => data.students.find((each) => each.key === key)?.name ?? `Student ${key.slice(0, 6)}`;

/** @param {string} text @param {boolean} [isCalm] */
function tell(text, isCalm) {
  Object.assign(one("#message"), { textContent: text, className: isCalm ? "calm" : "" });
}

function changed() {
  store(desk, () => tell("This browser does not keep your work. Save before you close the page."));
  showTotals();
}

/** Apply the marks and the general comment to the student's current files. */
function keep() {
  marking().made_on = student.version;
  changed();
}

// Showing

function showTotals() {
  const { work, saved } = desk;
  const unsaved = differences(work, saved);
  const done = data.students.map((each) => isMarked(work, each));
  all("#student option").forEach((option, at) => {
    const { key, name } = data.students[at];
    const text = `${done[at] ? "✓ " : ""}${name}${unsaved.includes(key) ? " •" : ""}`;
    if (option.textContent !== text) option.textContent = text;
  });
  one("#left").textContent = `${done.filter((is) => !is).length} of ${done.length} left`;
  const hasNewItems = Object.keys(work.items).some((id) => itemGist(work, id) !== itemGist(saved, id));
  const what = unsaved.length ? counted(unsaved.length, "student") : hasNewItems && "the rubric";
  Object.assign(one("#unsaved"), { textContent: what ? `Not saved: ${what}` : "All saved", className: what ? "some" : "quiet" });
  all("#groups fieldset").forEach((box, at) => {
    const group = data.groups[at];
    const [mark, given, field] = [markOf(work, student, group), student.given[group.name], one(".mark", box)];
    const shown = mark ?? given;
    field.placeholder = Number.isFinite(shown) ? rounded(shown) : "";
    field.ariaInvalid = String(Number.isNaN(mark));
    let words = `Items count from ${rounded(group.start)}.`;
    if (Number.isNaN(mark)) words = field.value.trim() ? `Type a number from 0 to ${group.most}.` : `Each item needs a number, such as ${group.direction > 0 ? "0.5" : "-0.5"}.`;
    else if (field.value.trim() === data.full) words = "Full marks, until you give an item.";
    else if (field.value.trim()) words = "The typed mark counts, whatever the items.";
    else if (mark !== undefined) words = `The items give ${rounded(mark)}, from ${rounded(group.start)}.`;
    else if (given !== undefined) words = `The grading already has ${rounded(given)}.`;
    one(".sum", box).textContent = words;
  });
  showEarlier();
  const gone = goneStudents();
  one("#gone").hidden = !gone.length;
  one("#gone span").textContent = `Your saves also hold your work on ${counted(gone.length, "student")} who have left this page.`;
}

const goneStudents = () => Object.keys(desk.work.students).filter((key) => !data.students.some((each) => each.key === key) && gist(desk.work, key));

function dropGoneStudents() {
  if (!confirm("Take back all your marks and comments for the students who are no longer on this page?")) return;
  for (const key of goneStudents()) desk.work.students[key] = { ...noMarking(""), saved_in: desk.work.students[key].saved_in };
  changed();
  one("#code").focus();
}

/** Show the marks and comments given on files that the student has since replaced. */
function showEarlier() {
  const { lines = [], causes = [] } = desk.work.students[student.key] ?? {};
  const held = [
    ...lines.filter((each) => !student.files.includes(each.made_on)),
    ...causes.filter((each) => each.text && !(each.cause in student.causes && each.made_on === student.version)),
  ];
  one("#held").replaceChildren(...held.map((comment) => {
    const drop = make("button", { type: "button", textContent: "Delete" });
    drop.onclick = () => {
      marking().lines = lines.filter((each) => each !== comment);
      marking().causes = causes.filter((each) => each !== comment);
      changed();
      one("#code").focus();
    };
    const state = comment.made_on === student.version ? "" : " (held back)";
    const row = make("p", { className: "row", textContent: `${"place" in comment ? comment.place : comment.title}${state}: ${comment.text}` });
    row.append(drop);
    return row;
  }));
  one("#stale").hidden = !isStale(desk.work, student);
  one("#earlier").hidden = one("#stale").hidden && !held.length;
}

function showGroups() {
  const items = allItems(desk.work);
  one("#groups").replaceChildren(...data.groups.map((group) => {
    const box = copyOf("#group");
    one("legend", box).textContent = group.name;
    one(".most", box).textContent = `of ${group.most}`;
    const field = one(".mark", box);
    field.value = typedMark(desk.work.students[student.key], group.name);
    field.oninput = () => {
      marking().marks[group.name] = field.value;
      changed();
    };
    one(".add", box).onclick = () => addItem(group);
    one(".items", box).append(...items.flatMap(([id, item], at) => (item.group === group.name ? itemRow(id, item, at) : [])));
    return box;
  }));
}

/** Clear a group's "full marks", which would override its rubric items. @param {string} name */
function letItemsCount(name) {
  const at = data.groups.findIndex((group) => group.name === name);
  if (typedMark(marking(), name).trim() === data.full) marking().marks[name] = all(".mark")[at].value = "";
}

/** @param {string} id @param {Item} item @param {number} at */
function itemRow(id, item, at) {
  const row = copyOf("#item");
  const [tick, words, marks] = all("input", row);
  row.dataset.item = id;
  row.dataset.key = one("kbd", row).textContent = at < 10 ? String((at + 1) % 10) : "";
  tick.ariaLabel = item.words || "The new item";
  tick.checked = Boolean(desk.work.students[student.key]?.items.includes(id));
  tick.onchange = () => {
    marking().items = [...marking().items.filter((each) => each !== id), ...(tick.checked ? [id] : [])].sort();
    if (tick.checked) letItemsCount(item.group);
    changed();
  };
  if (!(id in desk.work.items)) {
    words.replaceWith(make("span", { className: "words", textContent: item.words, onclick: () => tick.click() }));
    marks.replaceWith(make("span", { className: "marks", textContent: `${numberIn(item.marks) > 0 ? "+" : ""}${item.marks}` }));
    one("button", row).remove();
    return row;
  }
  [words.value, marks.value] = [item.words, item.marks];
  const check = () => (marks.ariaInvalid = String(Number.isNaN(itemMarks(item))));
  words.oninput = marks.oninput = () => {
    Object.assign(item, { words: words.value, marks: marks.value });
    if (tick.checked) letItemsCount(item.group);
    check();
    changed();
  };
  row.addEventListener("focusout", ({ relatedTarget }) => {
    const hasLeft = document.hasFocus() && !row.contains(/** @type {Node | null} */ (relatedTarget));
    if (hasLeft && !item.words && !item.marks) setTimeout(() => deleteItem(id));
  });
  check();
  one("button", row).onclick = () => deleteItem(id);
  return row;
}

/** @param {HTMLElement} line */
function commentOn(line) {
  const file = /** @type {HTMLElement} */ (line.closest(".code")).dataset;
  const [made_on, number] = [String(file.file), Number(line.dataset.line)];
  /** @param {LineComment} each */
  const isHere = (each) => each.made_on === made_on && each.line === number;
  const place = `${file.name}, line ${number}`;
  const field = make("textarea", { className: "remark", rows: 1, ariaLabel: `Comment on ${place}` });
  field.value = desk.work.students[student.key]?.lines.find(isHere)?.text ?? "";
  field.oninput = () => {
    const others = marking().lines.filter((each) => !isHere(each));
    marking().lines = field.value ? [...others, { made_on, line: number, place, text: field.value }] : others;
    changed();
  };
  field.onblur = () => field.value || !document.hasFocus() || setTimeout(() => field.remove());
  line.after(field);
  return field;
}

/** @param {string} file @param {number | string} number */
const lineAt = (file, number) => one(`#code [data-file="${CSS.escape(file)}"] [data-line="${Number(number)}"]`);

/** Return a checkbox for one student who may get a cause's comment, with their hinted line. @param {Student} sharer @param {string} cause @param {HTMLInputElement} field */
function sharerRow(sharer, cause, field) {
  const tick = make("input", { type: "checkbox", checked: recipientsOf(desk.work, cause).includes(sharer) });
  tick.onchange = () => {
    giveCauseComment(desk.work, sharer, cause, tick.checked ? field.value || undefined : "");
    changed();
  };
  const row = make("label", {});
  row.append(tick, sharer.name, make("code", { textContent: sharer.causes[cause].code }));
  return row;
}

function showCauses() {
  for (const card of all("[data-cause]")) {
    const [cause, field] = [String(card.dataset.cause), one("textarea", card)];
    const sharers = sharersOf(cause);
    one("[data-who]", card).textContent = sharers.length > 1 ? `Comment for the ${sharers.length} here who fail in the same way ` : "Comment on this cause ";
    one("[data-who]", card).append(make("kbd", { textContent: "w" }));
    field.value = [student, ...sharers].map((each) => causeComment(desk.work, each, cause)).find(Boolean) ?? "";
    const others = sharers.filter((each) => each !== student);
    const isListed = others.length || causeComment(desk.work, student, cause) === "";
    if (isListed) one(".sharers", card).append(...[student, ...others].map((each) => sharerRow(each, cause, field)));
    field.oninput = () => {
      setCauseComment(desk.work, cause, field.value);
      changed();
    };
    for (const button of all("button", card)) {
      button.onclick = () => moveTo(lines.indexOf(lineAt(String(button.dataset.file), String(button.dataset.line))), "center");
    }
  }
}

/** While a student is being unpacked, key presses wait here, so that none applies to the previous student. @type {KeyboardEvent[]} */
const waiting = [];
let showings = 0;

/** @param {number} at */
async function show(at) {
  showings += 1;
  one("#desk").ariaBusy = "true";
  try {
    await showNow(at);
  } finally {
    showings -= 1;
    one("#desk").ariaBusy = String(showings > 0);
  }
  while (!showings && waiting.length) {
    const [event] = waiting.splice(0, 1);
    if (!onKey(event) && event.key.length === 1) document.execCommand("insertText", false, event.key);
  }
}

/** @param {number} at */
async function showNow(at) {
  const packed = Uint8Array.from(atob(all(".view")[at].textContent ?? ""), (c) => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const view = make("div", { innerHTML: await new Response(unpacked).text() });
  student = data.students[at];
  desk.at = student.key;
  one("#student").value = String(at);
  one("#code").replaceChildren(one("[data-part=code]", view));
  one("#results").replaceChildren(one("[data-part=causes]", view));
  one("#comment").value = desk.work.students[student.key]?.comment ?? "";
  lines = all("#code .line");
  causesVisited = 0;
  for (const { made_on, line } of desk.work.students[student.key]?.lines ?? []) {
    if (lineAt(made_on, line)) commentOn(lineAt(made_on, line));
  }
  showGroups();
  showCauses();
  showTotals();
  one("#code").scrollTop = one("#side").scrollTop = 0;
  moveTo(0);
}

// Acting

/** @param {number} at @param {ScrollLogicalPosition} [block] */
function moveTo(at, block = "nearest") {
  lines[cursor]?.removeAttribute("aria-current");
  cursor = Math.max(0, Math.min(at, lines.length - 1));
  lines[cursor]?.setAttribute("aria-current", "true");
  lines[cursor]?.scrollIntoView({ block });
  one("#code").focus({ preventScroll: true });
}

function nextHint() {
  const wanted = lines.flatMap((line, at) => (line.matches(".hinted, :has(+ .remark)") ? at : []));
  if (wanted.length) moveTo(wanted.find((at) => at > cursor) ?? wanted[0], "center");
}

function comment() {
  const line = lines[cursor];
  if (line) (line.matches(":has(+ .remark)") ? /** @type {HTMLElement} */ (line.nextElementSibling) : commentOn(line)).focus();
}

function commentOnNextCause() {
  const fields = all("[data-cause] textarea");
  fields[causesVisited++ % fields.length]?.focus();
}

/** @param {number} step */
function go(step) {
  const at = data.students.indexOf(student) + step;
  if (at in data.students) show(at);
}

function nextUnmarked() {
  if (!data.groups.length) {
    marking().is_seen = true;
    changed();
  }
  const at = data.students.indexOf(student);
  const order = [...data.students.slice(at + 1), ...data.students.slice(0, at)];
  const next = order.find((each) => !isMarked(desk.work, each));
  if (next) show(data.students.indexOf(next));
  else tell(isMarked(desk.work, student) ? "Everyone is marked. Press s to save." : "This is the last student to mark.", true);
}

function fullMarks() {
  for (const group of data.groups.filter((each) => (markOf(desk.work, student, each) ?? student.given[each.name]) === undefined)) {
    marking().marks[group.name] = data.full;
  }
  showGroups();
  changed();
}

/** Add an item, and give it to this student. @param {Group} group */
function addItem(group) {
  const id = `own-${newId()}`;
  desk.work.items[id] = { words: "", group: group.name, marks: "", saved_in: "" };
  marking().items = [...marking().items, id].sort();
  showGroups();
  changed();
  one(`[data-item="${id}"] .words`).focus();
}

/** @param {string} id */
function deleteItem(id) {
  const others = Object.entries(desk.work.students).filter(([key, each]) => key !== student.key && each.items.includes(id));
  if (others.length && !confirm(`Delete this item, which ${counted(others.length, "other student")} got too?`)) return;
  for (const each of Object.values(desk.work.students)) each.items = each.items.filter((other) => other !== id);
  delete desk.work.items[id];
  showGroups();
  changed();
  one("#code").focus();
}

/** The earlier comments that fit what was typed, and which of them is in the field. */
let offers = { texts: [""], at: 0 };

/** Fill a comment with the next earlier one, the most used first. @param {HTMLInputElement} field @param {number} step */
function offer(field, step) {
  if (offers.texts[offers.at] !== field.value || offers.texts.length === 1) {
    const markings = Object.values(desk.work.students).reverse(); // the latest first
    const used = markings.flatMap((each) => (field.id === "comment" ? [each.comment] : [...each.lines, ...each.causes].map((c) => c.text)));
    const words = field.value.toLowerCase().split(/\s+/);
    const fitting = used.filter((text) => text && text !== field.value && words.every((word) => text.toLowerCase().includes(word)));
    /** @param {string} text */
    const uses = (text) => fitting.filter((each) => each === text).length;
    offers = { texts: [field.value, ...[...new Set(fitting)].sort((a, b) => uses(b) - uses(a))], at: 0 };
  }
  if (offers.texts.length === 1) return false;
  offers.at = (offers.at + step + offers.texts.length) % offers.texts.length;
  field.value = offers.texts[offers.at];
  field.dispatchEvent(new Event("input"));
  return true;
}

function save() {
  const { work } = desk;
  addSave(work, desk.saved);
  const text = JSON.stringify(work, (_, value) => (typeof value === "string" ? value.toWellFormed() : value), 1);
  const name = `${data.stem}-save-${work.saves.length}.json`;
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
  desk.saved = structuredClone(work);
  changed();
  const wrong = data.students.filter((each) => data.groups.some((group) => Number.isNaN(markOf(work, each, group))));
  const problem = wrong.length ? ` But these students have a mark or an item that the grader will refuse: ${wrong.map((each) => each.name).join(", ")}.` : "";
  tell(`Saved ${name} among your downloads.${problem}`, !problem);
}

/** @param {File} file */
async function load(file) {
  try {
    const loaded = parseWork(await file.text());
    if (desk.work.saves.includes(loaded.saves.at(-1) ?? "")) return tell(`This page already has all of ${file.name}, or later work.`, true);
    const work = joined(desk.work, desk.saved, loaded, (part, key) => {
      const what = part === "items" ? `the item “${loaded.items[key].words}”` : nameOf(key);
      return confirm(`Both this page and the file have changed ${what}. OK takes the file's, and Cancel keeps this page's.`);
    });
    Object.assign(desk, { work, saved: joined(desk.saved, desk.saved, loaded, () => true) });
    changed();
    show(data.students.indexOf(student));
    tell(`Loaded ${file.name}.`, true);
  } catch (error) {
    tell(`${file.name} was not loaded: ${/** @type {Error} */ (error).message}.`);
  }
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => moveTo(cursor + 1), ArrowDown: () => moveTo(cursor + 1), J: () => moveTo(cursor + 10),
  k: () => moveTo(cursor - 1), ArrowUp: () => moveTo(cursor - 1), K: () => moveTo(cursor - 10),
  PageDown: () => moveTo(cursor + 30, "center"), PageUp: () => moveTo(cursor - 30, "center"),
  Home: () => moveTo(0), End: () => moveTo(lines.length), ArrowRight: () => go(1), ArrowLeft: () => go(-1),
  h: nextHint, c: comment, n: nextUnmarked, f: fullMarks, s: save, y: keep,
  m: () => one(".mark")?.select(), g: () => one("#comment").focus(), w: commentOnNextCause,
  a: () => (data.groups.length === 1 ? addItem(data.groups[0]) : one(".add")?.focus()),
  e: () => one("input.words")?.focus(), o: () => one("#file").click(), "?": () => one("#keys").toggleAttribute("open"),
  ...Object.fromEntries([..."1234567890"].map((key) => [key, () => one(`[data-key="${key}"] input`)?.click()])),
};

/** Handle a key press, and return whether it was a command. @param {KeyboardEvent} event */
function onKey({ key, shiftKey, ctrlKey, metaKey, altKey, isComposing }) {
  const field = /** @type {HTMLInputElement} */ (document.activeElement);
  if (ctrlKey || metaKey || altKey || isComposing) return key === "s" && !altKey && !isComposing && (save(), true);
  if (key === "Escape") return moveTo(cursor), true;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (field.matches("textarea, input:not([type])")) {
    if (step && field.matches("textarea") && !field.value.includes("\n")) return offer(field, step);
    if (key !== "Enter" || shiftKey) return false;
    const alike = field.matches(".words") ? all(".words, .marks", field.parentElement ?? field) : all(field.matches(".mark") ? ".mark" : "#none");
    const next = alike[alike.indexOf(field) + 1];
    return next ? next.select() : moveTo(cursor), true;
  }
  const isNative = field.matches("select, pre") ? key.length > 1 : false;
  const action = step && shiftKey ? KEYS[step > 0 ? "J" : "K"] : key === "Enter" && field.id === "code" ? comment : KEYS[key];
  return !isNative && Boolean(action) && (action(), true);
}

async function start() {
  desk = await restore();
  one("#student").append(...data.students.map((_, at) => make("option", { value: at })));
  one("#student").onchange = () => show(Number(one("#student").value));
  one("#comment").oninput = () => {
    marking().comment = one("#comment").value;
    changed();
  };
  for (const [id, key] of Object.entries({ next: "n", save: "s", load: "o", keep: "y" })) one(`#${id}`).onclick = KEYS[key];
  one("#gone button").onclick = dropGoneStudents;
  one("#file").onchange = async () => {
    for (const file of one("#file").files ?? []) await load(file);
    one("#file").value = "";
  };
  one("#code").onclick = ({ target }) => {
    const line = /** @type {HTMLElement} */ (target).closest(".line");
    if (line && getSelection()?.isCollapsed) moveTo(lines.indexOf(/** @type {HTMLElement} */ (line)));
  };
  one("#code").ondblclick = ({ target }) => /** @type {HTMLElement} */ (target).matches(".line") && comment();
  addEventListener("keydown", (event) => {
    if (one("#message").className === "calm") tell("");
    if (showings ? waiting.push(event) : onKey(event)) event.preventDefault();
  });
  // Another tab has the same page open.
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== storageKey || !newValue) return;
    desk = JSON.parse(newValue);
    show(data.students.indexOf(student));
  });
  show(Math.max(0, data.students.findIndex((each) => each.key === desk.at)));
}

start();
