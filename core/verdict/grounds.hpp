// The counts behind a verdict, for the stages that explain it or act on it.
#pragma once

#include <array>
#include <flakecast/record.hpp>

namespace flakecast {

/// What may be at fault when the machine is.
enum Scope : uint8_t { kPool, kRunner, kRunnerAtJob, kScopes };

/// Of one failing test, or of a job that names none.
struct Facts {
  uint32_t runs = 0;            ///< of this test or job, around this one
  double flakes = 0;            ///< how many of them failed by chance, on other changes
  bool on_and_off = false;      ///< it keeps failing and passing on the trunk
  bool flaked_so = false;       ///< it has flaked with this very signature
  bool new_signature = false;   ///< its flakes have a well-known text, and this is not it
  uint32_t retries_passed = 0;  ///< on the same revision and platform
  uint32_t retries_failed = 0;
  uint32_t platforms_passed = 0;  ///< on the same revision
  uint32_t platforms_failed = 0;
  uint32_t other_jobs_failed = 0;   ///< on the same revision, and for the same fault by the look of it
  uint32_t own_commits_failed = 0;  ///< next to this one in the same change
  uint32_t others_failed = 0;       ///< unrelated revisions of about the same time
  uint32_t trunk_failed = 0;        ///< those of them that are on the trunk
};

struct MachineFacts {
  uint32_t failed = 0;  ///< other jobs in the scope, around this one
  uint32_t ran = 0;
};

struct TestGrounds {
  Facts facts{};
  bool marked = false;         ///< a person gave the verdict
  bool marked_in_run = false;  ///< and did so for this very run
};

/// Those of the job, or of the failing test that best shows its cause.
struct JobGrounds : TestGrounds {
  TestId test = kNone;
  bool weighed = false;  ///< false if a clue or the run's structure settled it
  std::array<MachineFacts, kScopes> machines{};
};

}  // namespace flakecast
