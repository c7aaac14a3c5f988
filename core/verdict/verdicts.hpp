#pragma once

#include <deque>
#include <flakecast/history.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "history/relations.hpp"
#include "model/clues.hpp"
#include "model/rulings.hpp"
#include "verdict/grounds.hpp"

namespace flakecast {

/// One verdict for each red. Can be moved but not copied, since the verdicts point into `texts`.
struct Verdicts {
  std::vector<Verdict> jobs;
  std::vector<TestVerdict> tests;
  std::vector<JobGrounds> job_grounds;    ///< one for each of `jobs`
  std::vector<TestGrounds> test_grounds;  ///< one for each of `tests`
  std::unique_ptr<std::deque<std::string>> texts = std::make_unique<std::deque<std::string>>();

  fc_str keep(std::string text) const { return to_abi(texts->emplace_back(std::move(text))); }
};

/// True for a line of a message that names no cause.
using IsGeneric = std::function<bool(std::string_view line)>;

/// The history must have been related from the same vantage.
Verdicts reach_verdicts(const History& history, const Clues& clues, const Rulings& rulings, const IsGeneric& is_generic,
                        Vantage vantage);

}  // namespace flakecast
