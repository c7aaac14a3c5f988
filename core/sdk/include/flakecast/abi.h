/* The binary interface between flakecast and its plugins. C++ authors use <flakecast/plugin.hpp> instead.
 *
 * Growth. A new minor version only appends: members to the end of a struct, values to an enum. A struct that is
 * passed by pointer starts with its size, and an array carries its stride, so each side reads what both know.
 * A member that the other side does not know counts as zero, and zero always means "absent".
 * The host does the adapting: it widens what an older plugin gives it, and hands a plugin zero in place of an enum
 * value that is newer than the plugin. A new member never lies in the padding at the end of an older struct.
 *
 * Ownership. Whoever passes a pointer owns it, and it is valid until the call returns, unless a comment says more.
 * Text is UTF-8. No exception and no longjmp may cross this border. */
#ifndef FLAKECAST_ABI_H
#define FLAKECAST_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A library loads if its major version equals the host's, and its minor version is no newer. */
#define FC_ABI_MAJOR 1
#define FC_ABI_MINOR 2

/* ---- Building blocks ---- */

#define FC_NONE UINT32_MAX /* an index that points at nothing */

/* For a later member of a struct that C++ code fills in by position. */
#ifdef __cplusplus
#define FC_OR_ZERO = 0
#else
#define FC_OR_ZERO
#endif

typedef uint32_t fc_name; /* an index into fc_table.names; 0 is the empty text */
typedef int64_t fc_time;  /* seconds since 1970 in UTC; 0 is unknown */

typedef struct fc_str {
  const char* data; /* not terminated */
  size_t size;
} fc_str;

typedef struct fc_array {
  const void* data;
  size_t count;
  size_t stride; /* bytes from one element to the next; never assume sizeof */
} fc_array;

typedef struct fc_range {
  uint32_t first;
  uint32_t count;
} fc_range;

/* ---- Records: what a source emits, and the base of the history ---- */

typedef enum fc_outcome { FC_UNKNOWN, FC_PASS, FC_FAIL, FC_CANCELLED, FC_SKIPPED, FC_QUEUED, FC_RUNNING } fc_outcome;

typedef struct fc_label {
  fc_name key;
  fc_name value;
} fc_label;

typedef struct fc_test {
  fc_name name;
  fc_name variant;
  fc_name file; /* no part of the test's identity */
} fc_test;

/* One try of one test. */
typedef struct fc_result {
  uint32_t test;      /* index into tests */
  fc_outcome outcome; /* FC_PASS, FC_FAIL or FC_SKIPPED */
  fc_name message;
  float duration_s;
  fc_name location FC_OR_ZERO; /* since 1.2: where it failed, as file:line */
} fc_result;

/* Since 1.2. One step of a job. */
typedef struct fc_step {
  fc_name name;
  fc_outcome outcome;
  float duration_s;
} fc_step;

/* One execution of one job, or of a whole run if `job` is absent. */
typedef struct fc_record {
  fc_name repo, workflow, run_id, job, job_id;
  fc_name event, branch, base_branch, commit, base_commit, tree;
  fc_name pool, runner, component, actor;
  fc_name step, message, url;
  uint32_t attempt;
  uint32_t publishes; /* 1 if the run meant to ship */
  int64_t pr, run_number;
  fc_time run_created_at, queued_at, started_at, finished_at;
  double duration_s;
  fc_outcome outcome, run_outcome;
  uint32_t labels;     /* index into label_sets: the configuration, which tells one series from another */
  uint32_t context;    /* index into label_sets: circumstances, such as a tool's version, which do not */
  uint32_t roster;     /* index into rosters: every test that the record lists */
  fc_range results;    /* in results: every try of each test that was not one plain pass, a test's tries in order */
  fc_range durations;  /* in durations: none, or one for each test of the roster */
  uint32_t unused;     /* padding in 1.0 */
  fc_name shard;       /* since 1.1: which part of a split job this is, where the job's name does not show it */
  fc_name log_excerpt; /* since 1.1: the lines of its log that name the failure, each after its number and a colon */
  fc_name log_url;     /* since 1.1: the place of the best of those lines */
  uint32_t order;      /* since 1.2: index into orders: the tests of the roster as they ran; 0 is unknown */
  fc_range steps;      /* since 1.2: in steps, as they ran */
  uint32_t unused_2;
} fc_record;

/* In a table from the host, equal texts, label sets, tests and rosters have equal indices. Names ascend bytewise,
 * a roster and a record's results ascend by test, and records ascend by the time they finished.
 * A table from a source need keep no order, except that of a test's tries. */
typedef struct fc_table {
  size_t size;
  fc_array names;        /* fc_str; element 0 is empty */
  fc_array labels;       /* fc_label */
  fc_array label_sets;   /* fc_range in labels; element 0 is empty */
  fc_array tests;        /* fc_test */
  fc_array roster_tests; /* uint32_t, an index into tests */
  fc_array rosters;      /* fc_range in roster_tests; element 0 is empty */
  fc_array results;      /* fc_result */
  fc_array durations;    /* float, in seconds */
  fc_array records;      /* fc_record */
                         /* Since 1.2. */
  fc_array order_tests;  /* uint32_t, an index into tests */
  fc_array orders;       /* fc_range in order_tests; element 0 is empty */
  fc_array steps;        /* fc_step */
} fc_table;

/* ---- History: how the records relate. Each `records` is a range in fc_history.members, oldest first ---- */

typedef struct fc_links {
  uint32_t series, run, revision, sequence;
  uint32_t verdict; /* FC_NONE unless the record is red */
  uint32_t job_run; /* since 1.1 */
} fc_links;

/* One job over time, under one name. Each shard of a job is a series. */
typedef struct fc_series {
  fc_range records;     /* includes green whole-run records, which stand for a pass of the job */
  uint32_t first;       /* the job's own first record, which names the series */
  uint32_t family;      /* shared by the same job on other platforms */
  uint32_t predecessor; /* the series that this one continues under a new name, or FC_NONE */
  uint32_t renamed_at;  /* the record with which that became clear */
} fc_series;

/* One run, with all its attempts. */
typedef struct fc_run {
  fc_range records;
  fc_time created_at;
} fc_run;

typedef enum fc_place {
  FC_PLACE_UNKNOWN,
  FC_PLACE_TRUNK,  /* on the default branch, or on another branch that changes are merged into */
  FC_PLACE_CHANGE, /* a pull request or a topic branch */
  FC_PLACE_QUEUE   /* a merge queue */
} fc_place;

/* One state of the code, with every job that ran on it. Revisions ascend by created_at. */
typedef struct fc_revision {
  fc_range records;
  fc_time created_at;
  fc_place place;
  uint32_t change; /* shared by the revisions of one pull request or topic branch; otherwise its own */
  uint32_t line;   /* shared by the revisions of one component that are on, or based on, one branch */
} fc_revision;

/* The tries of one job on one revision. */
typedef struct fc_sequence {
  fc_range records;
  uint32_t series;
} fc_sequence;

/* Since 1.1. One job over time, with all its shards. */
typedef struct fc_job {
  fc_str name;          /* without the shard */
  fc_range runs;        /* in job_runs, ascending by their last records */
  uint32_t first;       /* its own first record */
  uint32_t sharded;     /* 1 if it is split into shards */
  uint32_t family;      /* shared by the same job on other platforms */
  uint32_t predecessor; /* the job that this one continues under a new name, or FC_NONE */
  uint32_t renamed_at;  /* the record with which that became clear */
  uint32_t unused;
} fc_job;

/* Since 1.1. One attempt at a job: a record, or one for each shard. A green whole-run record stands for one. */
typedef struct fc_job_run {
  fc_range records;
  uint32_t job;
  uint32_t complete; /* 1 if it has as many shards as the job usually has */
} fc_job_run;

/* Since 1.1. A later name of a test that was renamed or moved, or whose name holds a random id. */
typedef struct fc_test_alias {
  fc_name repo, component;
  uint32_t test;
  uint32_t original; /* the same test under its first name */
  uint32_t since;    /* the first record in which `test` stands for `original` */
} fc_test_alias;

/* ---- Verdicts ---- */

typedef enum fc_cause {
  FC_CAUSE_UNKNOWN,
  FC_CAUSE_BROKEN,
  FC_CAUSE_INHERITED,
  FC_CAUSE_FLAKY,
  FC_CAUSE_INFRA,
  FC_CAUSE_UPLOAD,
  FC_CAUSE_SUPERSEDED,
  FC_CAUSE_COLLATERAL,
  FC_CAUSE_CANCELLED
} fc_cause;

/* The probability of each story behind a failure. All are 0 where the run's structure or a clue settled it. */
typedef struct fc_weights {
  float change; /* this change broke it */
  float trunk;  /* the branch under it was broken */
  float chance;
  float blip;   /* a one-off fault of a machine or service */
  float runner; /* this runner was failing */
  float pool;   /* this pool was failing */
} fc_weights;

/* What a failure says, generic lines aside. Both are empty if it says nothing. */
typedef struct fc_failure_text {
  fc_str line;      /* its first telling line, as it was printed */
  fc_str signature; /* its first telling lines with numbers, hashes and folders masked, for comparing */
} fc_failure_text;

typedef struct fc_test_verdict {
  uint32_t test;
  fc_cause cause;
  double confidence;
  fc_weights weights;
  fc_failure_text text;
} fc_test_verdict;

typedef struct fc_verdict {
  uint32_t record;
  fc_cause cause;
  double confidence;
  double p_retry_pass;
  fc_weights weights;
  fc_range tests;     /* in test_verdicts: one for each test whose last try failed */
  uint32_t no_runner; /* 1 if the job is known never to have had a runner */
  fc_str reason;
  fc_failure_text text; /* the job's own, or else the one that most of its tests have */
  fc_str clue;          /* the rule or plugin behind the weightiest clue that agrees with the verdict */
  /* Since 1.1. */
  double p_own_fault; /* that the code under test is at fault, whatever the verdict's word */
} fc_verdict;

typedef struct fc_history {
  size_t size;
  const fc_table* table;
  fc_time now;            /* the moment that "open" and "resolved" refer to */
  fc_array links;         /* fc_links, one for each record */
  fc_array members;       /* uint32_t, an index into records */
  fc_array series;        /* fc_series */
  fc_array runs;          /* fc_run */
  fc_array revisions;     /* fc_revision */
  fc_array sequences;     /* fc_sequence */
  fc_array verdicts;      /* fc_verdict, in the order of their records */
  fc_array test_verdicts; /* fc_test_verdict */
                          /* Since 1.1. */
  fc_array jobs;          /* fc_job */
  fc_array job_runs;      /* fc_job_run */
  fc_array test_aliases;  /* fc_test_alias, ascending by repo, component and test */
} fc_history;

/* ---- What the host offers ---- */

typedef enum fc_level { FC_LOG_DEBUG, FC_LOG_INFO, FC_LOG_WARNING, FC_LOG_PROGRESS } fc_level;

typedef enum fc_status {
  FC_DONE,
  FC_FAILED,   /* for a sink: never try this message again */
  FC_TRY_LATER /* sinks only */
} fc_status;

/* Valid for one call into the plugin. Its functions take `context` first, and may be called from any thread. */
typedef struct fc_host {
  size_t size;
  void* context;
  fc_time now;      /* the scan's clock, which the user can set; 0 if the input alone says what time it is */
  fc_time since;    /* a source need not fetch what finished before this */
  fc_time deadline; /* by the system's clock; 0 if there is none */

  void (*log)(void* context, fc_level level, fc_str text);
  /* Says why the call is about to return anything but FC_DONE. */
  void (*explain)(void* context, fc_str text);
  /* Nonzero once the user has stopped the scan or the deadline has passed: return soon. */
  int (*cancelled)(void* context);
  /* A little state that outlives the process when there is a store. A loaded value is valid until the call ends. */
  fc_str (*load_state)(void* context, fc_str key);
  void (*save_state)(void* context, fc_str key, fc_str value);

  /* Sources. A non-empty cursor is saved as the state under `cursor_key`, atomically with the batch. */
  void (*emit_records)(void* context, const fc_table* batch, fc_str cursor_key, fc_str cursor);
  /* Sources. A part of the input that could not be read; or, if `lost` is 0, a remark on it. Line 0 is unknown. */
  void (*emit_problem)(void* context, uint64_t line, fc_str text, int lost);
  /* Detectors, in `clues`. `weight` is how many times likelier the red is under `cause`; `test` may be FC_NONE. */
  void (*emit_clue)(void* context, fc_cause cause, double weight, uint32_t test, fc_str reason);
  /* Detectors, in `detect`. A JSON object, described in docs/api.md. */
  void (*emit_finding)(void* context, fc_str json);
  /* Sinks. What to be given with the next message on this subject, and how long to wait after FC_TRY_LATER. */
  void (*emit_receipt)(void* context, fc_str receipt, uint32_t retry_after_s);

  /* Sources. One record that says which run and job the user means, for inputs that do not say so; or NULL. */
  const fc_table* identity;
  /* Since 1.1. Detectors, in `clues`. The records of `past` that are in a record's retry sequence, or in its series:
   * uint32_t, oldest first. Empty for a record that is not in `past`. */
  fc_array (*retry_sequence)(void* context, uint32_t record);
  fc_array (*series)(void* context, uint32_t record);
  /* Since 1.2. Detectors, in `detect`. Why a test or a job flakes: a JSON object, described in docs/api.md. */
  void (*emit_cause)(void* context, fc_str json);
} fc_host;

/* A file, already unpacked and turned into UTF-8; or an address such as github:owner/name, which has no `read`. */
typedef struct fc_input {
  size_t size;
  void* context;
  fc_str name;
  fc_str head; /* the first 64 KiB or more, or all of a shorter file; `read` starts with it again */
  /* Fills the buffer as far as it can. Returns the bytes written, 0 at the end, or -1 on an error, which the host
   * reports. One thread at a time. */
  int64_t (*read)(void* context, char* buffer, size_t capacity);
  uint64_t named; /* since 1.1: 1 if the user named this file, and 0 if it was found in a folder or an archive */
} fc_input;

/* ---- What a plugin offers ---- */

typedef enum fc_kind { FC_SOURCE = 1, FC_DETECTOR, FC_SINK } fc_kind;

/* The host makes one call at a time into an instance. Functions of other kinds, and optional ones, may be NULL. */
typedef struct fc_plugin {
  size_t size;
  fc_kind kind;
  const char* name;
  const char* summary;
  const char* options; /* a JSON array of option declarations, described in docs/plugins.md; or NULL */

  /* Optional. `options` is a JSON object that has been checked, with the defaults filled in. */
  fc_status (*create)(const fc_host* host, fc_str options, void** self);
  void (*destroy)(void* self);

  /* Sources, optional: sets `score` from 0 (not mine) to 100 (certainly mine), judging by name and head. */
  fc_status (*recognise)(void* self, const fc_host* host, const fc_input* input, int* score);
  /* Sources. `input` is NULL for a configured source that has no path. */
  fc_status (*read)(void* self, const fc_host* host, const fc_input* input);

  /* An instance gets one call at a time, but other instances may be in use meanwhile. Since 1.2, `clues` and `detect`
   * may come on another thread than `create`. */

  /* Detectors, optional: called for each red. `past` ends with the records that finished when it did. */
  fc_status (*clues)(void* self, const fc_host* host, const fc_table* past, uint32_t red);
  /* Detectors, optional. */
  fc_status (*detect)(void* self, const fc_host* host, const fc_history* history);

  /* Sinks. `envelope` is a JSON object with a topic; `receipt` is the last one emitted on its subject. */
  fc_status (*deliver)(void* self, const fc_host* host, fc_str envelope, fc_str receipt);
  /* Sinks. The topics that it takes, separated by spaces; NULL for "incident digest". */
  const char* topics;
  /* Since 1.1. Detectors, optional. The roles of its kinds of finding, as kind=role separated by spaces. */
  const char* roles;
} fc_plugin;

/* Lives as long as the library is loaded. The two versions come first in every version of this header. */
typedef struct fc_library {
  uint32_t abi_major;
  uint32_t abi_minor;
  size_t count;
  const fc_plugin* const* plugins;
} fc_library;

/* The one symbol that a plugin library exports. NULL if it cannot describe itself. */
__attribute__((visibility("default"))) const fc_library* flakecast_library(void);

#ifdef __cplusplus
}
#endif

#endif
