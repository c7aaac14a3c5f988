// The results of a test or a job, by commit and platform.
#pragma once

#include <flakecast/timelines.hpp>
#include <span>

#include "advice/test_explanation.hpp"
#include "report/json_parts.hpp"

namespace flakecast::dashboard {

/// What a test or a job came to in one record.
struct GridResult {
  Trial trial;
  uint32_t job;  ///< whose row it is in
  Name variant = 0;
  std::string tries{};  ///< as letters
};

/// Sets `rows`, `columns` and `rows_total`. In a long history, calm commits are only counted.
/// The columns of `first_failure`, which may be kNone, and of both ends of the onset are always there.
void put_grid(report::Json& object, const History& history, std::span<const GridResult> results, RecordId first_failure,
              const Onset& onset);

}  // namespace flakecast::dashboard
