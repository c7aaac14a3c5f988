#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <flakecast/stats.hpp>
#include <numeric>

namespace flakecast::stats {

double logit(double probability) { return std::log(probability / (1 - probability)); }

double sigmoid(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

double Logistic::predict(std::span<const double> features) const {
  return sigmoid(std::inner_product(weights.begin(), weights.end(), features.begin(), 0.0));
}

Logistic Logistic::fitted(std::span<const double> features, std::span<const double> successes, double stiffness) const {
  constexpr int kMostSteps = 100;
  constexpr double kLongestStep = 1;  // Newton's method overshoots where the data is far from the prior
  const auto width = static_cast<Eigen::Index>(weights.size());
  const Eigen::Map<const Eigen::VectorXd> prior(weights.data(), width);
  Logistic model = *this;
  Eigen::Map<Eigen::VectorXd> current(model.weights.data(), width);
  for (int round = 0; round < kMostSteps; ++round) {
    Eigen::VectorXd gradient = stiffness * (prior - current);
    Eigen::MatrixXd curvature = stiffness * Eigen::MatrixXd::Identity(width, width);
    for (size_t index = 0; index < successes.size(); ++index) {
      const std::span<const double> values = features.subspan(index * width, width);
      const Eigen::Map<const Eigen::VectorXd> row(values.data(), width);
      const double p = model.predict(values);
      gradient += (successes[index] - p) * row;
      curvature += p * (1 - p) * row.lazyProduct(row.transpose());
    }
    const Eigen::VectorXd step = curvature.ldlt().solve(gradient);
    current += step / std::max(1.0, step.norm() / kLongestStep);
    if (step.norm() < 1e-9) break;
  }
  return model;
}

}  // namespace flakecast::stats
