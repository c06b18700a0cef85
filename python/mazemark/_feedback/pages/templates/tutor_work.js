// A tutor's work, as it is saved, and the rules about it. Nothing here touches the page.
// `_intake/tutor_files.py` reads the same format.

/**
 * @typedef {{words: string, group: string, marks: string}} Item
 * @typedef {{made_on: string, line: number, place: string, text: string}} LineComment
 * @typedef {{made_on: string, cause: string, title: string, text: string}} CauseComment
 * @typedef {{made_on: string, marks: Record<string, string>, items: string[], comment: string,
 *   lines: LineComment[], causes: CauseComment[], is_seen: boolean}} Marking
 * @typedef {{format: string, version: number, grading: string, saves: string[],
 *   items: Record<string, Item>, students: Record<string, Marking>}} Work
 * @typedef {{name: string, most: number, start: number}} Group
 * @typedef {{key: string, name: string, version: string, files: string[],
 *   causes: Record<string, {title: string, code: string}>, given: Record<string, number>}} Student
 * @typedef {{format: string, version: number, grading: string, stem: string, groups: Group[],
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
  return { made_on: version, marks: {}, items: [], comment: "", lines: [], causes: [], is_seen: false };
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

/** Return the items in the order of their keys, which a new one does not change. @param {Work} work */
function allItems(work) {
  return [...data.items, ...Object.entries(work.items)];
}

/** @param {Marking | undefined} marking @param {string} group */
function typedMark(marking, group) {
  return marking && Object.hasOwn(marking.marks, group) ? marking.marks[group] : "";
}

/**
 * Return a group's mark: NaN if something typed is no mark, or undefined if there is none yet.
 * @param {Work} work @param {Student} student @param {Group} group
 */
function markOf(work, student, group) {
  const marking = work.students[student.key];
  const typed = typedMark(marking, group.name);
  if (typed.trim()) return numberIn(typed) <= group.most ? numberIn(typed) : NaN;
  const items = allItems(work).filter(([id, item]) => item.group === group.name && marking?.items.includes(id));
  if (!items.length) return undefined;
  const sum = items.reduce((total, [, item]) => total + numberIn(item.marks, true), group.start);
  return Math.min(Math.max(sum, 0), group.most);
}

/** @param {Work} work @param {Student} student */
function isMarked(work, student) {
  const marking = work.students[student.key];
  if (marking && marking.made_on !== student.version) return false;
  if (!data.groups.length) return Boolean(marking?.is_seen);
  return data.groups.every((group) => Number.isFinite(markOf(work, student, group) ?? student.given[group.name]));
}

/** Return the text of all that a student gets, to compare. @param {Work} work @param {string} key */
function gist(work, key) {
  const marking = work.students[key];
  if (!marking) return "";
  const { made_on, marks, items, comment, lines, causes, is_seen } = marking;
  const typed = Object.entries(marks).filter(([, text]) => text).sort();
  const said = [typed, items.map((id) => [id, work.items[id]]), comment, lines.filter((c) => c.text), causes];
  return is_seen || said.some((part) => part.length) ? JSON.stringify([made_on, said]) : "";
}

/** Return the keys of the students about whom two works differ. @param {Work} one @param {Work} other */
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
  return work.students[student.key]?.causes.find((each) => each.cause === cause)?.text;
}

/** @param {Work} work @param {Student} student @param {string} cause @param {string | undefined} text */
function giveCauseComment(work, { key, version, causes }, cause, text) {
  const marking = (work.students[key] ??= noMarking(version));
  marking.causes = marking.causes.filter((each) => each.cause !== cause);
  if (text !== undefined) marking.causes.push({ made_on: version, cause, title: causes[cause].title, text });
  marking.causes.sort((a, b) => a.cause.localeCompare(b.cause));
}

/** Give a comment to all here who have its cause, and are not left out. @param {Work} work @param {string} cause @param {string} text */
function setCauseComment(work, cause, text) {
  for (const student of sharersOf(cause).filter((each) => causeComment(work, each, cause) !== "")) {
    giveCauseComment(work, student, cause, text || undefined);
  }
}

/** Pass the comments on causes to students who have since joined this page. @param {Work} work */
function spreadCauseComments(work) {
  const comments = Object.values(work.students).flatMap((marking) => marking.causes.filter((each) => each.text));
  for (const [cause, text] of new Map(comments.map((each) => [each.cause, each.text]))) {
    for (const student of sharersOf(cause)) giveCauseComment(work, student, cause, causeComment(work, student, cause) ?? text);
  }
}

/** Tell whether a value is made like an example, in which the key "*" stands for any. @param {any} value @param {any} like @returns {boolean} */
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
  const items = { "*": { words: "", group: "", marks: "" } };
  if (!isLike(work, { ...noWork(), saves: [""], items, students: { "*": marking } })) throw Error("it is damaged");
  if (work.grading !== data.grading) throw Error("it belongs to another grading");
  return work;
}

/**
 * Join a loaded file to the work here. `base` is what was last saved or loaded here.
 * Where both have changed a student, the file's is taken, and their key is among the `clashes`.
 * @param {Work} here @param {Work} base @param {Work} loaded
 */
function joined(here, base, loaded) {
  const isLater = loaded.saves.includes(base.saves.at(-1) ?? "");
  const from = isLater ? base : noWork();
  const changedHere = differences(from, here).filter((key) => isLater || gist(here, key));
  const changedThere = differences(from, loaded);
  const work = structuredClone(loaded);
  work.saves = [...new Set([...here.saves, ...loaded.saves])];
  for (const [id, item] of Object.entries(here.items)) {
    const isEditedHere = JSON.stringify(item) !== JSON.stringify(from.items[id]);
    if (isEditedHere && (isLater || !(id in work.items))) work.items[id] = item;
  }
  for (const key of changedHere.filter((key) => !changedThere.includes(key))) {
    work.students[key] = here.students[key] ?? noMarking(work.students[key].made_on);
    for (const id of work.students[key].items.filter((id) => id in here.items)) work.items[id] ??= here.items[id];
  }
  const clashes = changedHere.filter((key) => changedThere.includes(key) && gist(here, key) !== gist(loaded, key));
  return { work, clashes };
}
