// One examiner's opinion of a candidate, or of a whole search, as it is being written.

import { post, put } from "../api.js";
import { session } from "../session.js";
import { partPath, work } from "./work.js";

const CASE = "case"; // The draft of a search's case, which its first part holds

/** The conclusion that stands on a subject, or with null, on the whole search. */
export const standing = (part, subject) =>
  part.conclusions.findLast((each) => each.subject === subject && each.status === "standing");

/** In the one form in which two values can be compared. */
const sorted = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;

const isSame = (a, b) => JSON.stringify(a, sorted) === JSON.stringify(b, sorted);

/** It holds nothing itself: every value is read from the work in hand, or from the record. */
export class Opinion {
  constructor(gallery, subject) {
    this.gallery = gallery;
    this.subject = subject;
  }

  get part() {
    return work.part(this.gallery);
  }

  get standing() {
    return standing(this.part, this.subject);
  }

  #name(action) {
    return `${action}:${this.subject ?? ""}`;
  }

  get isVerifying() {
    const draft = work.draft(this.part, this.#name("verification"));
    return Boolean(this.standing && (this.standing.withheld || draft?.of === this.standing.number));
  }

  get draftName() {
    return this.#name(this.isVerifying ? "verification" : "conclusion");
  }

  get scales() {
    return this.part.scales.filter((scale) => scale.whole_search === (this.subject === null));
  }

  /** `of` is the number of the conclusion that stood when the writing began. */
  get #recorded() {
    const last = this.standing;
    const usual = this.scales.find(({ name }) => name === session.scale) ?? this.scales[0];
    return {
      of: last?.number ?? null,
      scale: last ? last.scale : usual.name,
      finding: last?.finding ?? "",
      notes: last?.notes ?? "",
      matrix: last?.pose?.matrix ?? null,
      inverted: last?.inverted ?? null,
      features: last?.features ?? [],
      measurements: last?.measurements ?? [],
      mark: last?.mark ?? 0,
      blind: false,
    };
  }

  get #draft() {
    const draft = work.draft(this.part, this.draftName);
    return this.isVerifying && draft?.of !== this.standing.number ? null : draft;
  }

  get value() {
    return this.#draft ?? this.#recorded;
  }

  edit(changes) {
    const value = { ...this.value, ...changes };
    const isAsRecorded = !this.isVerifying && isSame(value, this.#recorded);
    work.edit(this.part, this.draftName, isAsRecorded ? null : value);
  }

  /** Change or, with null, remove one of the "features" or "measurements". */
  editMarking(list, place, changes) {
    const markings = this.value[list];
    const changed = changes ? [{ ...markings[place], ...changes }] : [];
    this.edit({ [list]: markings.toSpliced(place, 1, ...changed) });
  }

  get isChanged() {
    return this.#draft !== null || this.case !== work.search.case;
  }

  /** Whether someone has recorded or withdrawn a conclusion on it since the writing began. */
  get isOvertaken() {
    return this.value.of !== this.#recorded.of;
  }

  discard() {
    work.edit(this.part, this.draftName, null);
    this.case = work.search.case;
  }

  /** The verifier starts from the first examiner's alignment and markings. */
  startVerifying() {
    work.edit(this.part, this.#name("verification"), { ...this.#recorded, finding: "", notes: "" });
  }

  get case() {
    return work.draft(work.search.parts[0], CASE) ?? work.search.case;
  }

  set case(typed) {
    const [part, draft] = [work.search.parts[0], typed === work.search.case ? null : typed];
    if (draft !== work.draft(part, CASE)) work.edit(part, CASE, draft);
  }

  /** The last name typed, unless that is of the examiner who is being verified. */
  get examiner() {
    if (!this.isVerifying) return session.examiner;
    return (
      this.value.verifier ?? (session.examiner === this.standing.examiner ? "" : session.examiner)
    );
  }

  set examiner(typed) {
    if (this.isVerifying) this.edit({ verifier: typed });
    else session.examiner = typed;
  }

  /** It fails with status 409 if it would supersede a conclusion that is not among `known`. */
  async record(known = []) {
    const { of, scale, blind, verifier: _, ...said } = this.value;
    const { subject, examiner, part, draftName, isVerifying } = this;
    const [opinion, path] = [{ ...said, subject, examiner }, partPath(part)];
    if (isVerifying) {
      await work.act(() => post(`${path}/verifications`, { ...opinion, of }));
    } else {
      const [filing, replaces] = [this.case, [of, ...known].filter(Boolean)];
      const conclusion = { ...opinion, scale, blind, replaces, case: filing };
      await work.act(() => post(`${path}/conclusions`, conclusion));
      if (!filing.trim() && work.search.case)
        await work.act(() => put(`/searches/${part.record.search}/case`, { case: "" }));
      this.case = work.search.case;
      if (subject !== null) session.scale = scale;
    }
    if (work.problem(part, draftName)) work.settle(part, draftName, { keepMine: false });
  }

  /** `action` is "withdrawals" or "disclosures". */
  remark(action, of, examiner, reason) {
    const said = { subject: this.subject, of, examiner, reason };
    return work.act(() => post(`${partPath(this.part)}/${action}`, said));
  }
}

/** In words, what a report would lack. Only looking at a candidate, or aligning it, is not that. */
export function unrecorded() {
  const lacking = (part, name, value) => {
    if (name === CASE) return `the move to case ${value}`;
    const subject = name.slice(name.indexOf(":") + 1) || null;
    const isWritten = value.finding || value.notes || value.features[0] || value.measurements[0];
    return (isWritten || standing(part, subject)) && `your changes on ${subject ?? "the search"}`;
  };
  return work.search.parts
    .flatMap((part) => work.drafts(part).map(([name, value]) => lacking(part, name, value)))
    .filter(Boolean);
}
