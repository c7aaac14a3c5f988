#pragma once

#include <flakecast/cells.hpp>

#include "field_map.hpp"

namespace flakecast::events {

struct EventSettings {
  FieldMap fields;
  std::string repo;
  std::string release_prefix;
  DateOrder date_order;
};

/// Turns the events of one file into records. An event file and its row in the table give records that merge.
class EventReader {
 public:
  EventReader(const EventSettings& settings, const Input& input, const Host& host)
      : settings_(settings), file_name_(input.name()), host_(host), dates_(settings.date_order) {}

  /// An event that cannot be read is reported to the host.
  void add(uint64_t line, Json event);
  void add_row(const std::vector<std::string>& columns, const CsvRow& row);
  void finish();

 private:
  /// Nothing if a date has to wait for the rest of the file.
  std::optional<Record> read_run(const Json& event);
  void read_identity(const Json& event, Record& run);
  bool meant_to_ship(const Json& event, std::string_view mode) const;
  /// The jobs in `field`. One that states no outcome has `usual`.
  std::vector<Record> read_jobs(uint64_t line, const Json& event, const Record& run, std::string_view field,
                                Outcome usual);
  Record read_job(const Json& entry, const Record& run, Outcome usual);

  Name name(const Json& object, std::string_view field) { return batch_.name(settings_.fields.text(object, field)); }
  /// Names the field in the parser's error.
  template <class Parse>
  auto parsed(const Json& object, std::string_view field, Parse parse) const try {
    return parse(settings_.fields.text(object, field));
  } catch (const Error& error) {
    throw Error("{}: {}", field, error.what());
  }

  const EventSettings& settings_;
  std::string_view file_name_;
  const Host& host_;
  DateReader dates_;
  TableBuilder batch_;
  std::vector<std::pair<uint64_t, Json>> waiting_;
};

}  // namespace flakecast::events
