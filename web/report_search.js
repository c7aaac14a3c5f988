// The search of a report, which has no server to ask. It reads words as `advice::read_reference` does.

const MOST_MATCHES = 50;

/** @type {[RegExp, string][]} */
const REFERENCE_FORMS = [
  [/^https?:\/\/[^/]+\/(?:.*\/)?([^/]+\/[^/]+)\/actions\/runs\/(\d+)(?:[/?#].*)?$/, "run"],
  [/^https?:\/\/[^/]+\/(.+)\/-\/pipelines\/(\d+)(?:[/?#].*)?$/, "run"],
  [/^https?:\/\/[^/]+\/(.+?)\/(?:pull|-\/merge_requests)\/(\d+)(?:[/?#].*)?$/, "pr"],
  [/^([^\s#]+\/[^\s#]+)?(?:#|pr ?#?)(\d+)$/i, "pr"],
];

/** @param {string} words @returns {{kind?: string, name: string, repo?: string}} */
function readReference(words) {
  for (const [form, kind] of REFERENCE_FORMS) {
    const match = form.exec(words);
    if (match) return { kind, repo: match[1], name: match[2] };
  }
  const [, kind, name = words] = /^(run|pr|test|job|finding|runner|pool|commit):([^:].*)$/.exec(words) ?? [];
  return { kind, name };
}

/** @param {Query} query @param {Partial<Matches>} pages those that the report holds @param {Brief[]} incidents @returns {Matches} */
export function searchReport({ q = "", repo: chosen }, pages, incidents) {
  const { kind, name, repo } = readReference(q.trim());
  const lower = name.toLowerCase();
  const wants = (/** @type {string} */ wanted) => !kind || kind === wanted;
  const fits = (/** @type {string} */ text) => lower.split(" ").every((word) => text.toLowerCase().includes(word));
  const isMeant = (own = "") => (!chosen || own === chosen) && (!repo || !own || own.toLowerCase() === repo.toLowerCase());
  const isNamed = (/** @type {RunRow} */ run) => (wants("run") && run.run_id === name) || (wants("pr") && String(run.pr) === name)
    || (!kind && run.branch === name) || ((kind === "commit" || (!kind && lower.length >= 7)) && run.commit?.startsWith(lower));
  /** @type {string[]} */
  const more = [];
  /** @template T @param {string} key @param {T[] | undefined} all @param {(each: T) => unknown} test */
  const matching = (key, all, test) => {
    const found = all?.filter(test) ?? [];
    if (found.length > MOST_MATCHES) more.push(key);
    return found.slice(0, MOST_MATCHES);
  };
  const newestFirst = [...pages.runs ?? []].sort((a, b) => (b.finished_at ?? "").localeCompare(a.finished_at ?? ""));
  return {
    more,
    runs: matching("runs", newestFirst, (run) => isMeant(run.repo) && isNamed(run)),
    tests: matching("tests", pages.tests, (test) => wants("test") && isMeant(test.repo) && fits(test.name)),
    jobs: matching("jobs", pages.jobs, (job) => wants("job") && isMeant(job.repo) && fits(job.name)),
    runners: matching("runners", pages.runners, (runner) => wants("runner") && fits(runner.name)),
    pools: matching("pools", pages.pools, (pool) => wants("pool") && fits(pool.name)),
    incidents: matching("incidents", incidents, (brief) => wants("finding") && (fits(brief.title) || ((kind || lower.length >= 6) && brief.id.startsWith(lower)))),
  };
}
