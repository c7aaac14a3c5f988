#include "verdict/hindsight.hpp"

#include <atomic>
#include <bit>

#include "model/parallel_work.hpp"
#include "verdict/weighing.hpp"

namespace flakecast::verdict {
namespace {

using index::Red;
using namespace parameters::literals;

class Hindsight {
 public:
  Hindsight(const index::Observations& seen, const parameters::Parameters& parameters, evidence::Beliefs& beliefs,
            evidence::RepositoryRates& rates)
      : seen_(seen), p_(parameters), beliefs_(beliefs), rates_(rates) {}

  void weigh_until_settled() {
    for (size_t round = 0; round < p_.count("hindsight.most_rounds"_p); ++round) {
      const size_t unsettled = pieces_ == 1 ? weigh_in_order(reds_, round, evidence::BeliefReader(beliefs_), rates_)
                                            : weigh_pieces_at_once(round);
      if (round > 0 && unsettled <= p_["hindsight.unsettled_share"_p] * reds_.size()) break;
    }
  }

 private:
  bool is_due(const evidence::RedBelief& belief, size_t round) const {
    return round == 0 || !(belief.direct || is_clear(belief, p_));
  }

  /// Returns how many are unsettled.
  size_t weigh_in_order(std::span<const Red> reds, size_t round, const evidence::BeliefReader& reader,
                        evidence::RepositoryRates& rates) {
    size_t unsettled = 0;
    for (size_t step = 0; step < reds.size(); ++step) {
      // Every other round runs backwards, so that evidence travels both ways as fast.
      const Red& red = reds[round % 2 ? step : reds.size() - 1 - step];
      const evidence::Context context{p_, seen_, reader, rates, whole_horizon(seen_.history), red};
      if (is_due(beliefs_.of(red), round))
        unsettled += weigh(context, beliefs_, rates) > p_["hindsight.unsettled_above"_p];
    }
    return unsettled;
  }

  /// The same for all the reds.
  size_t weigh_pieces_at_once(size_t round) {
    if (!before_round_) before_round_ = beliefs_;
    std::atomic<size_t> unsettled = 0;
    for_each_in_parallel(pieces_, [&](size_t piece) {
      const auto numbers = model::piece_of(reds_.size(), pieces_, piece);
      const std::span<const Red> reds = reds_.subspan(numbers.front(), numbers.size());
      evidence::RepositoryRates own_rates = rates_;
      unsettled += weigh_in_order(reds, round, {beliefs_, reds, *before_round_}, own_rates);
    });
    for (const Red& red : reds_) {
      if (!is_due(before_round_->of(red), round)) continue;
      rates_.remove(red, before_round_->of(red));
      rates_.add(red, beliefs_.of(red));
      before_round_->copy_red(red, beliefs_);
    }
    return unsettled;
  }

  const index::Observations& seen_;
  const parameters::Parameters& p_;
  evidence::Beliefs& beliefs_;
  evidence::RepositoryRates& rates_;
  const std::span<const Red> reds_ = seen_.reds.all();
  /// A power of two, so that the cores get equal shares.
  const size_t pieces_ =
      std::bit_floor(std::max<size_t>(1, reds_.size() / std::max<size_t>(1, p_.count("hindsight.least_piece"_p))));
  std::optional<evidence::Beliefs> before_round_;
};

}  // namespace

void weigh_until_settled(const index::Observations& seen, const parameters::Parameters& parameters,
                         evidence::Beliefs& beliefs, evidence::RepositoryRates& rates) {
  Hindsight(seen, parameters, beliefs, rates).weigh_until_settled();
}

}  // namespace flakecast::verdict
