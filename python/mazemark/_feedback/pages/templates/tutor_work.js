// A tutor's work, as it is saved, and the rules about it. Nothing here touches the page.
// `_intake/tutor_files.py` reads the same format.

/**
 * @typedef {{words: string, group: string, marks: string, saved_in: string}} Item
 * @typedef {{made_on: string, line: number, place: string, text: string}} LineComment
 * @typedef {{made_on: string, cause: string, title: string, text: string}} CauseComment
 * @typedef {{made_on: string, marks: Record<string, string>, items: string[], comment: string,
 *   lines: LineComment[], causes: CauseComment[], is_seen: boolean, saved_in: string}} Marking
 * @typedef {{format: string, version: number, grading: string, saves: string[],
 *   items: Record<string, Item>, students: Record<string, Marking>}} Work
 * @typedef {{name: string, most: number, start: number, direction: number}} Group
 * @typedef {{key: string, name: string, version: string, files: string[],
 *   causes: Record<string, {title: string, code: string}>, given: Record<string, number>}} Student
 * @typedef {{format: string, version: number, grading: string, stem: string, full: string, groups: Group[],
 *   items: [string, Item][], students: Student[]}} Data
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @returns {Work} */
function noWork() {
  const { format, version, grading } = data;
  return { format, version, grading, saves: [], items: {}, students: {} };
}

/** @param {string} version @returns {Marking} */
function noMarking(version) {
  return { made_on: version, marks: {}, items: [], comment: "", lines: [], causes: [], is_seen: false, saved_in: "" };
}

function newId() {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");
}

/** Return a typed number, or NaN. @param {string} text @param {boolean} [isSigned] */
function numberIn(text, isSigned) {
  const [, sign, digits] = /^([-+−–]?)(\d{1,6}(?:[.,]\d{0,20})?|[.,]\d{1,20})$/.exec(text.trim()) ?? [];
  if (!digits || (sign && !isSigned)) return NaN;
  return Number(digits.replace(",", ".")) * (sign && sign !== "+" ? -1 : 1);
}

/** Return an item's marks, or NaN if they are not a number or have the wrong sign. @param {Item} item */
function itemMarks({ marks, group }) {
  const direction = data.groups.find((each) => each.name === group)?.direction ?? 0;
  return numberIn(marks, true) * direction < 0 ? NaN : numberIn(marks, true);
}

/** Return the rubric items in the order of their number keys. A new item goes last. @param {Work} work */
function allItems(work) {
  return [...data.items, ...Object.entries(work.items)];
}

/** @param {Marking | undefined} marking @param {string} group */
function typedMark(marking, group) {
  return marking && Object.hasOwn(marking.marks, group) ? marking.marks[group] : "";
}

/**
 * Return a group's mark: NaN if something typed is not a valid mark, or undefined if there is none yet.
 * @param {Work} work @param {Student} student @param {Group} group
 */
function markOf(work, student, group) {
  const marking = work.students[student.key];
  const typed = typedMark(marking, group.name);
  if (typed.trim() === data.full) return group.most;
  if (typed.trim()) return numberIn(typed) <= group.most ? numberIn(typed) : NaN;
  const items = allItems(work).filter(([id, item]) => item.group === group.name && marking?.items.includes(id));
  if (!items.length) return undefined;
  const sum = items.reduce((total, [, item]) => total + itemMarks(item), group.start);
  return Math.min(Math.max(sum, 0), group.most);
}

/** Return whether a student has replaced the files that they were marked on. @param {Work} work @param {Student} student */
function isStale(work, student) {
  return Boolean(gist(work, student.key)) && work.students[student.key].made_on !== student.version;
}

/** Return a student's marking, to change it. @param {Work} work @param {Student} student */
function markingOf(work, { key, version }) {
  if (!gist(work, key)) Object.assign((work.students[key] ??= noMarking(version)), { made_on: version });
  return work.students[key];
}

/** @param {Work} work @param {Student} student */
function isMarked(work, student) {
  const marking = work.students[student.key];
  if (isStale(work, student)) return false;
  if (!data.groups.length) return Boolean(marking?.is_seen);
  return data.groups.every((group) => Number.isFinite(markOf(work, student, group) ?? student.given[group.name]));
}

/** @param {Work} work @param {string} id */
const itemGist = (work, id) => JSON.stringify(work.items[id] ?? "", ["words", "marks"]);

/** Return everything that a student is given as one string, for comparing. @param {Work} work @param {string} key */
function gist(work, key) {
  const marking = work.students[key];
  if (!marking) return "";
  const { made_on, marks, items, comment, lines, causes, is_seen } = marking;
  const typed = Object.entries(marks).filter(([, text]) => text).sort();
  const said = [typed, items.map((id) => [id, itemGist(work, id)]), comment, lines.filter((c) => c.text), causes];
  return is_seen || said.some((part) => part.length) ? JSON.stringify([made_on, said]) : "";
}

/** Return the keys of the students whose marking differs between two copies of the work. @param {Work} one @param {Work} other */
function differences(one, other) {
  return Object.keys({ ...one.students, ...other.students }).filter((key) => gist(one, key) !== gist(other, key));
}

/** @param {string} cause */
const sharersOf = (cause) => data.students.filter((each) => cause in each.causes);

/**
 * Return a student's comment on a cause. It is "" if the tutor has left them out of it.
 * @param {Work} work @param {Student} student @param {string} cause
 */
function causeComment(work, student, cause) {
  return work.students[student.key]?.causes.find((each) => each.cause === cause && each.made_on === student.version)?.text;
}

/** @param {Work} work @param {Student} student @param {string} cause @param {string | undefined} text */
function giveCauseComment(work, student, cause, text) {
  const [marking, { version, causes }] = [markingOf(work, student), student];
  marking.causes = marking.causes.filter((each) => each.cause !== cause);
  if (text !== undefined) marking.causes.push({ made_on: version, cause, title: causes[cause].title, text });
  marking.causes.sort((a, b) => a.cause.localeCompare(b.cause));
}

/** Return the students who get a cause's comment. One who joins the page after it was written does not. @param {Work} work @param {string} cause */
function recipientsOf(work, cause) {
  const having = sharersOf(cause).filter((each) => causeComment(work, each, cause));
  return having.length ? having : sharersOf(cause).filter((each) => causeComment(work, each, cause) !== "");
}

/** @param {Work} work @param {string} cause @param {string} text */
function setCauseComment(work, cause, text) {
  const recipients = recipientsOf(work, cause);
  for (const each of sharersOf(cause).filter((each) => !isStale(work, each) || recipients.includes(each))) {
    giveCauseComment(work, each, cause, recipients.includes(each) ? text || undefined : "");
  }
}

/** Add a save, and note in it what has changed since the last. @param {Work} work @param {Work} saved */
function addSave(work, saved) {
  const id = newId();
  work.saves.push(id);
  for (const key of differences(work, saved)) work.students[key].saved_in = id;
  for (const [key, item] of Object.entries(work.items)) if (itemGist(work, key) !== itemGist(saved, key)) item.saved_in = id;
  for (const [key, { saved_in }] of Object.entries(work.students)) if (!saved_in) delete work.students[key];
}

/** Return whether a value has the structure of an example, in which the key "*" matches any key. @param {any} value @param {any} like @returns {boolean} */
function isLike(value, like) {
  if (typeof like !== "object") return typeof value === typeof like;
  if (typeof value !== "object" || !value || Array.isArray(value) !== Array.isArray(like)) return false;
  const any = Array.isArray(like) ? like[0] : like["*"];
  if (any !== undefined) return Object.values(value).every((each) => isLike(each, any));
  const keys = Object.keys(like);
  return Object.keys(value).length === keys.length && keys.every((key) => isLike(value[key], like[key]));
}

/** Read a saved file, or throw an error that says why it is refused. @param {string} text @returns {Work} */
function parseWork(text) {
  let work;
  try {
    work = JSON.parse(text);
  } catch {
    throw Error("it is damaged, or was not saved from a tutor's page");
  }
  if (work?.format !== data.format) throw Error("it was not saved from a tutor's page");
  if (work.version > data.version) throw Error("it was saved by a newer mazemark");
  const lines = [{ made_on: "", line: 0, place: "", text: "" }];
  const causes = [{ made_on: "", cause: "", title: "", text: "" }];
  const marking = { ...noMarking(""), marks: { "*": "" }, items: [""], lines, causes };
  const items = { "*": { words: "", group: "", marks: "", saved_in: "" } };
  if (!isLike(work, { ...noWork(), saves: [""], items, students: { "*": marking } })) throw Error("it is damaged");
  if (work.grading !== data.grading) throw Error("it belongs to another grading");
  return work;
}

/**
 * Merge a loaded file into the work `here`, whose last save is `saved`. For each student and item,
 * the later version is taken. Where both have changed one, `takesTheirs` decides.
 * @param {Work} here @param {Work} saved @param {Work} loaded
 * @param {(part: "students" | "items", key: string) => boolean} takesTheirs
 */
function joined(here, saved, loaded, takesTheirs) {
  const work = { ...structuredClone(here), saves: [...new Set([...here.saves, ...loaded.saves])] };
  for (const [part, gistOf] of /** @type {const} */ ([["items", itemGist], ["students", gist]])) {
    for (const [key, theirs] of Object.entries(loaded[part])) {
      if (here.saves.includes(theirs.saved_in)) continue;
      const savedIn = here[part][key]?.saved_in;
      const isOursOlder = gistOf(here, key) === gistOf(saved, key) && (!savedIn || loaded.saves.includes(savedIn));
      if (isOursOlder || gistOf(here, key) === gistOf(loaded, key) || takesTheirs(part, key)) work[part][key] = structuredClone(theirs);
    }
  }
  for (const id of Object.values(work.students).flatMap((each) => each.items)) {
    if (id in loaded.items) work.items[id] ??= structuredClone(loaded.items[id]);
  }
  return work;
}
