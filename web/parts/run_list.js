// Runs in a list, each with how it stands now.
import { runLink } from "../address.js";
import { repoNote } from "../context.js";
import { minuteOf, sum } from "../format.js";
import { code, facts } from "./layout.js";
import { badge, verdictSigns } from "./signs.js";

/** @type {Record<string, [string, string]>} the tone and the word */
const RUN_STATES = { red: ["bad", "Red"], stopped: ["idle", "Stopped"], running: ["idle", "Running"], green: ["good", "Green"] };

/** @param {RunFacts} run */
export const runTitle = (run) => `${run.workflow ?? "Run"} · ${run.run_id}`;

/** @param {RunFacts} run */
export const runFacts = (run) => [repoNote(run.repo), run.pr && `#${run.pr}`, run.branch, run.commit && code(run.commit.slice(0, 7))].map((fact) => fact || null);

/** @param {RunState & {verdicts?: Tally}} run */
export const stateWords = ({ state, verdicts = {} }) => (state === "green" && Object.keys(verdicts).length ? "Green on re-run" : RUN_STATES[state][1]);

/** @param {RunState & {verdicts?: Tally}} run */
export const stateBadge = (run) => badge(RUN_STATES[run.state][0], stateWords(run));

/** @param {RunState} newer */
export const newerRunLink = (newer) => runLink(newer, `The newest run of ${newer.pr ? `#${newer.pr}` : newer.branch ?? "this change"} ${newer.state === "stopped" ? "was" : "is"} ${newer.state}`);

/** @type {import("./table.js").Column<RunRow>[]} */
export const RUN_COLUMNS = [
  { title: "Now", kind: "tight", cell: stateBadge, order: stateWords },
  { title: "Run", kind: "main", cell: (run) => [runLink(run, runTitle(run)), facts(...runFacts(run), run.newer && newerRunLink(run.newer))] },
  { title: "Reds", cell: (run) => verdictSigns(run.verdicts), order: (run) => sum(Object.values(run.verdicts)) },
  { title: "Finished", kind: "number", cell: (run) => minuteOf(run.finished_at), order: (run) => Date.parse(run.finished_at ?? "") || 0 },
];
