// Finds jobs that took several tries to pass on the same code.
#include <flakecast/plugin.hpp>

using namespace flakecast;

class ManyTries : public Detector {
 public:
  static PluginInfo info() {
    return {"@name@",
            "Jobs that took several tries to pass",
            {{"tries", OptionType::integer, "3", "How many tries are too many"}}};
  }
  explicit ManyTries(const Options& options) : tries_(options.integer("tries")) {}

  void detect(const History& history, const Host& host) override {
    for (const Sequence& sequence : history.sequences()) {
      const std::string letters = history.letters(sequence);  // such as "FFP"
      if (letters.size() < tries_ || letters.find('P') != letters.size() - 1) continue;
      const auto tries = history.records_of(sequence);
      const std::string job = history.job_title(history.record(tries.back()));
      host.emit(Finding{.kind = "@finding_kind@",
                        .key = fmt::format("{} {}", job, history.text(history.record(tries.back()).run_id)),
                        .title = fmt::format("{} took {} tries to pass", job, letters.size()),
                        .subject = {{"job", job}},
                        .records = {tries.begin(), tries.end()},
                        .advice = "Find out why the earlier tries failed.",
                        .strip = letters});
    }
  }

 private:
  size_t tries_;
};

FLAKECAST_PLUGINS(ManyTries)
