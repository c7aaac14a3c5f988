#include "engine/analysis.hpp"

namespace flakecast {

Analysis::Analysis(TableBuilder records, const HistorySettings& settings, Time now)
    : records_(std::move(records)),
      relations_(relate(records_.table(), settings)),
      table_(std::make_unique<Table>(records_.table())),
      raw_(std::make_unique<fc_history>(relations_.view(table_->raw()))) {
  raw_->now = now || table_->records().empty() ? now : time_of(table_->records().back());
}

void Analysis::set_verdicts(Verdicts verdicts) {
  verdicts_ = std::move(verdicts);
  raw_->verdicts = to_abi(verdicts_.jobs);
  raw_->test_verdicts = to_abi(verdicts_.tests);
}

}  // namespace flakecast
