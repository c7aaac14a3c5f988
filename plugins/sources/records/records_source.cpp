#include "formats/formats.hpp"

namespace flakecast::records {

class RecordsSource : public Source {
 public:
  static PluginInfo info() {
    return {"records", "jobs and test results as JSON Lines, JSON or CSV", {date_order_option()}};
  }

  explicit RecordsSource(const Options& options) : date_order_(date_order_in(options)) {}

  /// Leaves room above for sources that know a particular tool's files.
  int recognise(const Input& input) override {
    if (is_json_of_records(input.head())) return 50;
    return find_records_header(input.head()) ? 40 : 0;
  }

  void read(const Input& input, const Host& host) override {
    if (is_json_of_records(input.head())) {
      read_json(input, host, date_order_);
    } else if (const std::optional<CsvHeader> header = find_records_header(input.head())) {
      read_csv(input, *header, host, date_order_);
    } else {
      host.problem(0, "it is neither JSON nor CSV with a job, run or test and its outcome");
    }
  }

 private:
  DateOrder date_order_;
};

}  // namespace flakecast::records

FLAKECAST_PLUGINS(flakecast::records::RecordsSource)
