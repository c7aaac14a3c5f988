#include "verdict/hindsight.hpp"

#include <bit>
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
      weigh_round(round);
      const double unsettled =
          std::ranges::count_if(moved_, [&](double moved) { return moved > p_["hindsight.unsettled_above"_p]; });
      if (round > 0 && unsettled <= p_["hindsight.unsettled_share"_p] * reds_.size()) break;
    }
  }

 private:
  std::span<const Red> stretch(size_t number) const {
    const size_t first = reds_.size() * number / stretches_;
    return reds_.subspan(first, reds_.size() * (number + 1) / stretches_ - first);
  }

  bool is_due(const evidence::RedBelief& belief, size_t round) const {
    return round == 0 || !(belief.direct || is_clear(belief, p_));
  }

  void weigh_stretch(std::span<const Red> reds, size_t round, const evidence::BeliefReader& reader,
                     evidence::RepositoryRates& rates) {
    for (size_t step = 0; step < reds.size(); ++step) {
      // Every other round runs backwards, so that evidence travels both ways as fast.
      const Red& red = reds[round % 2 ? step : reds.size() - 1 - step];
      const evidence::Context context{p_, seen_, reader, rates, whole_horizon(seen_.history), red};
      moved_[red.number] = is_due(beliefs_.of(red), round) ? weigh(context, beliefs_, rates) : 0;
    }
  }

  void weigh_round(size_t round) {
    if (stretches_ == 1) {
      weigh_stretch(reds_, round, evidence::BeliefReader(beliefs_), rates_);
      return;
    }
    if (!before_round_) before_round_ = beliefs_;
    for_each_in_parallel(stretches_, [&](size_t number) {
      evidence::RepositoryRates own_rates = rates_;
      weigh_stretch(stretch(number), round, {beliefs_, stretch(number), *before_round_}, own_rates);
    });
    for (const Red& red : reds_) {
      if (!is_due(before_round_->of(red), round)) continue;
      rates_.remove(red, before_round_->of(red));
      rates_.add(red, beliefs_.of(red));
      before_round_->copy_red(red, beliefs_);
    }
  }

  const index::Observations& seen_;
  const parameters::Parameters& p_;
  evidence::Beliefs& beliefs_;
  evidence::RepositoryRates& rates_;
  const std::span<const Red> reds_ = seen_.reds.all();
  /// A power of two, so that the cores get equal shares.
  const size_t stretches_ =
      std::bit_floor(std::max<size_t>(1, reds_.size() / std::max<size_t>(1, p_.count("hindsight.stretch"_p))));
  std::optional<evidence::Beliefs> before_round_;
  std::vector<double> moved_ = std::vector<double>(reds_.size());  ///< in the last round
};

}  // namespace

void weigh_until_settled(const index::Observations& seen, const parameters::Parameters& parameters,
                         evidence::Beliefs& beliefs, evidence::RepositoryRates& rates) {
  Rounds(seen, parameters, beliefs, rates).run();
}

}  // namespace flakecast::verdict
