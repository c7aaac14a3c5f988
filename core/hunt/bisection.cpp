#include "hunt/bisection.hpp"

namespace flakecast::hunt {

// The last test of the shortest start that shows the effect is needed. Unlike halving, this also finds tests that
// pollute only together.
std::optional<runners::Words> find_needed(runners::Words before, const ShowsEffect& shows, size_t most) {
  runners::Words needed;
  while (!before.empty() && needed.size() < most) {
    size_t too_short = 0;
    size_t enough = before.size();
    while (enough - too_short > 1) {
      const size_t length = (too_short + enough) / 2;
      runners::Words tests(before.begin(), before.begin() + static_cast<ptrdiff_t>(length));
      tests.insert(tests.end(), needed.begin(), needed.end());
      (shows(tests) ? enough : too_short) = length;
    }
    needed.insert(needed.begin(), before[enough - 1]);
    if (shows(needed)) return needed;
    before.resize(enough - 1);
  }
  return std::nullopt;
}

}  // namespace flakecast::hunt
