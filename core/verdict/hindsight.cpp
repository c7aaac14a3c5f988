#include "verdict/hindsight.hpp"

#include <flakecast/threads.hpp>

#include "verdict/weighing.hpp"

namespace flakecast::verdict {
namespace {

using index::Red;
using namespace parameters::literals;

class Rounds {
 public:
  Rounds(const index::Observations& seen, const parameters::Parameters& parameters, evidence::Beliefs& beliefs,
         evidence::RepositoryRates& rates)
      : seen_(seen), p_(parameters), beliefs_(beliefs), rates_(rates) {}

  void run() {
    for (size_t round = 0; round < p_.count("hindsight.most_rounds"_p); ++round) {
      // Every other round runs backwards, so that evidence travels both ways as fast.
      weigh_due_reds(round % 2 == 0);
      const double unsettled =
          std::ranges::count_if(moved_, [&](double moved) { return moved > p_["hindsight.unsettled_above"_p]; });
      if (round > 0 && unsettled <= p_["hindsight.unsettled_share"_p] * reds_.size()) break;
      find_due_reds(round == 0);
    }
  }

 private:
  std::span<const Red> stretch(size_t number) const {
    const size_t first = reds_.size() * number / stretches_;
    return reds_.subspan(first, reds_.size() * (number + 1) / stretches_ - first);
  }

  void weigh_stretch(std::span<const Red> reds, bool backwards, const evidence::BeliefReader& reader,
                     evidence::RepositoryRates& rates) {
    for (size_t step = 0; step < reds.size(); ++step) {
      const Red& red = reds[backwards ? reds.size() - 1 - step : step];
      const evidence::Context context{p_, seen_, reader, rates, whole_horizon(seen_.history), red};
      moved_[red.number] = is_due_[red.number] ? weigh(context, beliefs_, rates) : 0;
    }
  }

  void weigh_due_reds(bool backwards) {
    if (stretches_ == 1) {
      weigh_stretch(reds_, backwards, evidence::BeliefReader(beliefs_), rates_);
      return;
    }
    if (!before_round_) before_round_ = beliefs_;
    for_each_in_parallel(stretches_, [&](size_t number) {
      evidence::RepositoryRates own_rates = rates_;
      weigh_stretch(stretch(number), backwards, {beliefs_, stretch(number), *before_round_}, own_rates);
    });
    for (const Red& red : reds_) {
      if (!is_due_[red.number]) continue;
      rates_.remove(red, before_round_->of(red));
      rates_.add(red, beliefs_.of(red));
      before_round_->copy_red(red, beliefs_);
    }
  }

  /// Those that are not clear, and have moved or are near to one that has. In the first round all have, in a way:
  /// each has seen only some of its neighbours with hindsight.
  void find_due_reds(bool after_first_round) {
    const size_t each_side = p_.count("hindsight.neighbours_each_side"_p);
    is_due_.assign(reds_.size(), after_first_round);
    for (size_t red = 0; red < reds_.size(); ++red) {
      if (moved_[red] > p_["hindsight.again_above"_p]) is_due_[red] = true;
      if (moved_[red] <= p_["hindsight.neighbours_again_above"_p]) continue;
      std::fill(is_due_.begin() + red - std::min(red, each_side),
                is_due_.begin() + std::min(reds_.size(), red + each_side + 1), true);
    }
    for (const Red& red : reds_) {
      if (beliefs_.of(red).direct || is_clear(beliefs_.of(red), p_)) is_due_[red.number] = false;
    }
  }

  const index::Observations& seen_;
  const parameters::Parameters& p_;
  evidence::Beliefs& beliefs_;
  evidence::RepositoryRates& rates_;
  const std::span<const Red> reds_ = seen_.reds.all();
  /// A power of two, so that the cores get equal shares.
  const size_t stretches_ = std::bit_floor(std::max<size_t>(1, reds_.size() / p_.count("hindsight.stretch"_p)));
  std::optional<evidence::Beliefs> before_round_;
  std::vector<bool> is_due_ = std::vector<bool>(reds_.size(), true);
  std::vector<double> moved_ = std::vector<double>(reds_.size());  ///< in the last round
};

}  // namespace

void weigh_until_settled(const index::Observations& seen, const parameters::Parameters& parameters,
                         evidence::Beliefs& beliefs, evidence::RepositoryRates& rates) {
  Rounds(seen, parameters, beliefs, rates).run();
}

}  // namespace flakecast::verdict
