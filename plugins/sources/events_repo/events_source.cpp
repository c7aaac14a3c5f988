#include <algorithm>
#include <flakecast/json_objects.hpp>

#include "event_reader.hpp"
#include "pasted_table.hpp"
#include "remote.hpp"

namespace flakecast::events {

class EventsSource : public Source {
 public:
  static PluginInfo info() {
    return {"events_repo",
            "build events: one JSON file a run, or their table as JSON Lines, CSV or text from a dataset viewer",
            {{.name = "fields",
              .type = OptionType::map,
              .help = "where a field stands in your events, such as component: build.package"},
             {.name = "repo", .help = "the repository that the events are from"},
             {.name = "release_prefix", .help = "if set, a release ships only if it uploads under this prefix"},
             date_order_option(),
             {.name = "git", .help = "in place of a path: the address of a git repository", .secret = true},
             {.name = "dataset", .help = "in place of a path: a Hugging Face dataset, as owner/name"},
             {.name = "revision", .help = "the branch or tag of either; by default its main one"},
             {.name = "folder", .help = "read only this folder or file of either"},
             {.name = "token", .help = "for a private dataset; by default HF_TOKEN", .secret = true},
             {.name = "hub_url", .fallback = "https://huggingface.co", .help = "the Hub that has the dataset"}}};
  }

  explicit EventsSource(const Options& options)
      : settings_{FieldMap(options.map("fields")), options.text("repo"), options.text("release_prefix"),
                  date_order_in(options)},
        options_(options) {}

  int recognise(const Input& input) override {
    return is_json(input.head()) || pasted_header(input.head()) || csv_header(input.head()) ? 80 : 0;
  }

  void read(const Input& input, const Host& host) override {
    EventReader reader(settings_, input, host);
    try {
      read_events(input, host, reader);
    } catch (const Error&) {
      reader.finish();
      throw;
    }
    reader.finish();
  }

  void fetch(const Host& host) override {
    if (options_.text("git").empty() == options_.text("dataset").empty())
      throw Error("give it one of path, git and dataset");
    const std::unique_ptr<Remote> remote = (options_.text("git").empty() ? dataset_remote : git_remote)(options_, host);
    read_new_files(*remote, options_.text("folder"), host, [&](const Input& file) {
      if (recognise(file) > 0) read(file, host.within(file.name()));
    });
  }

 private:
  static constexpr size_t kLargestPaste = 64 << 20;

  void read_events(const Input& input, const Host& host, EventReader& reader) const {
    if (is_json(input.head())) {
      read_json(input, host, reader);
    } else if (const std::optional<PastedHeader> pasted = pasted_header(input.head())) {
      for_each_pasted_row(input.read_all(kLargestPaste), *pasted,
                          [&](const CsvRow& row) { reader.add_row(pasted->columns, row); });
    } else if (const std::optional<CsvHeader> header = csv_header(input.head())) {
      CsvReader rows(BlockReader(input), *header);
      for (CsvRow row; !host.cancelled() && rows.next(row);) reader.add_row(header->names, row);
    } else {
      host.problem(0, "it holds no events with a component, a run_id and a result; the option fields can name yours");
    }
  }

  static void read_json(const Input& input, const Host& host, EventReader& reader) {
    JsonSplitter splitter(input);
    for (JsonBlock block; !host.cancelled() && splitter.next(block);) {
      for (const JsonText& object : block.objects) {
        try {
          reader.add(object.line, Json::parse(object.text));
        } catch (const Json::exception& error) {
          report_bad_json(object, error, host);
        }
      }
    }
  }

  /// The parser counts lines from the start of the object, and the user from the start of the file.
  static void report_bad_json(const JsonText& object, const Json::exception& error, const Host& host) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const std::string_view before = object.text.substr(0, syntax ? syntax->byte - 1 : 0);
    std::string_view reason = error.what();
    if (const size_t dash = reason.find(" - "); dash != std::string_view::npos) reason.remove_prefix(dash + 3);
    host.problem(object.line + std::ranges::count(before, '\n'),
                 fmt::format("it is not valid JSON: {}", reason.substr(0, reason.find("; last read"))));
  }

  bool fits(const std::vector<std::string>& keys) const {
    return settings_.fields.fits(std::vector<std::string_view>(keys.begin(), keys.end()));
  }

  bool is_json(std::string_view head) const {
    return std::ranges::any_of(sample_json_keys(head), [&](const auto& keys) { return fits(keys); });
  }

  std::optional<PastedHeader> pasted_header(std::string_view head) const {
    std::optional<PastedHeader> header = find_pasted_header(head);
    return header && fits(header->columns) ? header : std::nullopt;
  }

  std::optional<CsvHeader> csv_header(std::string_view head) const {
    std::optional<CsvHeader> header = find_csv_header(head, [&](Cells names) { return settings_.fields.fits(names); });
    if (header) header->least_cells = header->names.size() - 1;
    return header;
  }

  EventSettings settings_;
  Options options_;
};

}  // namespace flakecast::events

FLAKECAST_PLUGINS(flakecast::events::EventsSource)
