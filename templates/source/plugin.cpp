// Reads a build log with a line for each job, such as "BUILD 41 compile SUCCESS 2026-03-02T10:00:00Z".
#include <flakecast/plugin.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

using namespace flakecast;

class BuildLog : public Source {
 public:
  static PluginInfo info() { return {"@name@", "Build logs with a BUILD line for each job"}; }

  int recognise(const Input& input) override { return input.head().starts_with("BUILD ") ? 80 : 0; }

  void read(const Input& input, const Host& host) override {
    const std::string text = input.read_all(64 << 20);
    TableBuilder batch;
    uint64_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      try {
        if (line.starts_with("BUILD ")) batch.add(read_line(trim(line), batch));
      } catch (const Error& error) {
        host.problem(number, error.what());  // and the other lines are still read
      }
    }
    host.emit(batch);
  }

 private:
  static Record read_line(std::string_view line, TableBuilder& batch) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() != 5 || !parse_outcome(words[3]))
      throw Error("expected BUILD, a run, a job, an outcome and a time");
    Record record{};
    record.run_id = batch.name(words[1]);
    record.job = batch.name(words[2]);
    record.outcome = *parse_outcome(words[3]);
    record.finished_at = parse_time(words[4]);
    return record;
  }
};

FLAKECAST_PLUGINS(BuildLog)
