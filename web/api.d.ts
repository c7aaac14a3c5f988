// The documents of the API, as far as the views read them.

type Child = Node | string | number | false | null | undefined | Child[];
type Query = Record<string, string | undefined>;
type Tally = Record<string, number>;

interface Axis { start?: string; step_s: number; steps: number }
interface Cost { reds: number; reruns: number; runner_minutes: number }
interface Summary {
  repos: string[]; runs: number; jobs: number; since?: string; as_of?: string; problems: string[];
  window_start?: string; older_records?: number;
  owners: string[]; newest_job_at?: string; newest_jobs: { repo: string; at: string }[];
}
interface Session { name?: string; can: string[]; repos?: string[]; has_store?: boolean; version?: number }
interface Mark { text: string; by?: string }

interface Brief {
  id: string; kind: string; severity: string; status: string; title: string; details: string[]; advice?: string;
  subject: Record<string, string | string[] | undefined>; owners?: string[]; detector?: string;
  first_seen?: string; last_seen?: string; strip?: string; figures?: Partial<Tally>; cost?: Cost;
  opened_at?: string; fading_since?: string; resolved_at?: string; resolution?: string; ending?: string;
  acknowledged?: boolean; muted_until?: string; explained_by?: string; merged_into?: string;
  actions?: { action: string; by?: string; at: string }[];
  explains?: { id: string; title: string }[];
}

interface JobRecord {
  repo?: string; workflow?: string; run_id: string; attempt: number; job?: string; component?: string;
  outcome: string; finished_at?: string; url?: string;
}

interface CauseCounts { verdict: string; counts: number[] }
interface Period { jobs: number; noise: Cost }
interface Overview {
  axis: Axis; jobs: number[]; causes: (CauseCounts & { noise: boolean; cost: Cost })[];
  trend: { days: number; direction: string; recent: Period; before: Period };
  open: Tally; gravest: Brief[]; costliest: Brief[];
}

interface Evidence extends JobRecord { verdict?: string; reason?: string; runner?: string }
interface Incident extends Brief {
  evidence: Evidence[]; evidence_total?: number;
  axis?: Axis; counts?: number[]; alerts_unavailable?: boolean;
  alerts?: { sink: string; summary: string; status: string; queued_at?: string; tried_at?: string; reason?: string }[];
}

interface Flaky extends Brief { counts: number[] }

interface Owner {
  owner: string; open_flakes: number; fixed_flakes: number; other_open: number; cost: Cost;
  median_age_s?: number; oldest_age_s?: number; median_fix_s?: number;
}

interface GridRow { job: string; repo?: string; workflow?: string; platform?: string; variant?: string; failed: number; runs: number }
interface GridResult { row: number; tries: string; run_id: string; verdict?: string; inferred?: boolean }
interface GridColumn {
  trunk: boolean; commit?: string; branch?: string; pr?: number; at?: string; onset?: boolean;
  onset_after?: boolean; onset_by?: boolean;
  left_out_before?: { commits: number; failed: number }; results: GridResult[];
}
interface OnsetRange { text: string; after?: string; by?: string }
interface TestOrJob {
  interval: { low: number; high: number }; inferred: number; platforms: string[]; onset_range?: OnsetRange; marks?: Mark[];
  repo?: string; repos: string[]; own?: { runs: number; failed: number };
  name: string; headline: string; runs: number; failed: number; flakes: number; rate: number; onset?: string; incidents: Brief[];
  signatures: { line: string; count: number; verdicts: Tally; first_seen?: string; latest: JobRecord }[];
  axis: Axis; causes: CauseCounts[]; rows: GridRow[]; rows_total: number; columns: GridColumn[];
}

interface Workload {
  name: string; jobs: number[]; faults: number[];
  marks: { id: string; kind: string; title: string; from?: string; to?: string }[];
}
interface Runners { axis: Axis; pools: Workload[]; pools_total: number; machines: Workload[]; incidents: Brief[] }
interface Machine {
  about: string; name: string; headline: string; jobs: number; faults: number; peers: { jobs: number; faults: number };
  last_job_at?: string; findings: Brief[]; lost: Evidence[]; axis: Axis; workload: Workload;
  related: { name: string; jobs: number; faults: number }[]; related_total: number;
}

interface Release { state: string; run_id: string; at?: string; step?: string; finding?: string }
interface Shipping { platform: string; last_shipped?: string; unshipped?: Release; releases: Release[] }
interface Artifact { repo?: string; workflow?: string; component?: string; platforms: Shipping[] }

interface RunFacts {
  repo?: string; workflow?: string; run_id: string; event?: string; branch?: string; commit?: string; pr?: number;
  attempt: number; finished_at?: string;
}
interface RunState extends RunFacts { state: string }
interface RunRow extends RunState { verdicts: Tally; newer?: RunState }
interface Red extends JobRecord {
  log_excerpt?: string; log_url?: string;
  verdict: string; confidence: number; p_retry_pass: number; reason: string; finding?: string; pool?: string;
  tries: string; line?: string; evidence_for: string[]; evidence_against: string[];
  tests: { name: string; variant?: string; verdict: string; confidence: number }[];
}
interface RunStory {
  headline: string; answer: string; p_retry_pass?: number; jobs: number; reds: Red[]; mended: Red[]; runs: RunFacts[];
  state: string; newer?: RunState; namesakes?: RunState[]; more_namesakes?: number; marks?: Mark[];
}

interface Named { name: string; repo?: string; runs?: number; failed?: number; jobs?: number }
interface Matches {
  runs: RunRow[]; tests: Named[]; jobs: Named[]; runners: Named[]; pools: Named[]; incidents: Brief[]; more: string[];
}

interface Band { low: number; high: number; reruns: number; forecast: number; passed: number }
interface Excuses { excused: number; proved_real: number; borne_out: number; untested: number; real: (JobRecord & { said: string })[] }
interface Audit {
  answer: string; missing: { failed_jobs: number; advice: string }[];
  failed_jobs: number; verdicts: Excuses; gate: Excuses;
  forecasts: {
    reruns: number; passed: number; auc?: number; brier?: number; baseline?: { brier: number }; calibration?: Band[];
  };
}

/** What a view makes of its document. With `leadsTo`, that address is shown in its place. */
interface Page { title: string; content: Child; leadsTo?: string }
