// The numbers of the verdict model. Each is named and explained once, in model/*.yaml.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <flakecast/record.hpp>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace flakecast::parameters {

/// Stands for a parameter's name. Write one as `"chance.prior_runs"_p`.
struct Key {
  size_t slot;
};

/// A prior probability, and how many observations it is worth. In YAML: `[0.08, 20]`.
struct Prior {
  double value;
  double worth;

  /// The posterior mean.
  double after(double hits, double trials) const { return (hits + value * worth) / (trials + worth); }
};

class Parameters {
 public:
  /// Reads every *.yaml file of the folder. Throws Error for a mistake in one, or if a parameter is missing.
  explicit Parameters(const std::filesystem::path& folder);

  /// A duration, such as 12h, is in seconds.
  double operator[](Key key) const { return firsts_[key.slot]; }
  size_t count(Key key) const { return (*this)[key]; }
  Time seconds(Key key) const { return (*this)[key]; }
  Prior prior(Key key) const { return {at(key, 0), at(key, 1)}; }
  std::span<const double> list(Key key) const { return values_[key.slot]; }
  /// An item of a list. Throws Error if the list is too short.
  double at(Key key, size_t position) const;

  /// A row of a table, whose name is not known when the code is compiled. Empty if there is none.
  /// Throws Error if it has another length.
  std::span<const double> find_row(const std::string& name, size_t length) const;

  /// The rest of the files' names: those rows, and any that no linked code asks for.
  const std::map<std::string, std::vector<double>, std::less<>>& others() const { return others_; }

  /// A hash of all the names and values.
  size_t fingerprint() const { return fingerprint_; }

 private:
  size_t fingerprint_ = 0;
  std::vector<std::vector<double>> values_;  ///< by slot
  std::vector<double> firsts_;               ///< the first of each
  std::map<std::string, std::vector<double>, std::less<>> others_;
};

/// A string literal as a template argument.
template <size_t N>
struct Literal {
  consteval Literal(const char (&literal)[N]) {  // NOLINT(modernize-avoid-c-arrays): the type of a literal
    std::ranges::copy(literal, text.begin());
  }
  std::array<char, N> text{};
};

size_t register_name(std::string_view name);

/// Every name that the code uses gets its slot before `main`. So a look-up costs no search, and a missing parameter
/// is an error at the start.
template <Literal name>
inline const size_t slot_of = register_name(name.text.data());

namespace literals {

template <Literal name>
Key operator""_p() {
  return {slot_of<name>};
}

}  // namespace literals
}  // namespace flakecast::parameters
