#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <flakecast/stats.hpp>

namespace flakecast::stats {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double log_beta(double a, double b) {
  const auto log_gamma = [](double x) { return boost::math::lgamma(x, InDoubles()); };
  return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

}  // namespace

Interval Beta::interval(double mass) const {
  const double tail = (1 - mass) / 2;
  return {boost::math::ibeta_inv(failures, passes, tail, InDoubles()),
          boost::math::ibetac_inv(failures, passes, tail, InDoubles())};
}

double Beta::probability_above(double rate) const { return boost::math::ibetac(failures, passes, rate, InDoubles()); }

double Beta::log_evidence(double more_failures, double more_passes) const {
  return log_beta(failures + more_failures, passes + more_passes) - log_beta(failures, passes);
}

double Beta::probability_of_passes(double count) const { return std::exp(log_evidence(0, count)); }

}  // namespace flakecast::stats
