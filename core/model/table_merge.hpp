// Turns a table of copies in any order into one of records in the host's order.
#pragma once

#include "model/collector.hpp"

namespace flakecast::model {

struct MergeRequest {
  Window window;
  std::vector<Problem>* notes;  ///< may be null
  bool completes_runs;
};

/// `space` becomes the result's records. It is empty, or has a place for each copy, and may be the very vector that
/// `copies` views.
TableBuilder merge_table(const Table& copies, const MergeRequest& request, std::vector<Record> space = {});

}  // namespace flakecast::model
