#pragma once

#include <simdjson.h>

#include <deque>
#include <flakecast/json_objects.hpp>
#include <unordered_map>

#include "assembler.hpp"

namespace flakecast::records {

/// Parses JSON objects into rows, and hands them to the assembler. Use one for each thread, and keep it until the
/// assembler has finished.
class JsonRows {
 public:
  JsonRows(Assembler& assembler, Assembler::ThreadState& thread_state, const Host& host)
      : assembler_(assembler), thread_state_(thread_state), host_(host) {}

  /// False if the object has to wait for the second pass. One that cannot be read is reported to the host.
  bool add(const JsonText& object);

 private:
  void flatten(simdjson::dom::object object);
  void add_cell(std::string_view group, std::string_view key, simdjson::dom::element value);
  const Columns& columns();
  void read_tests(simdjson::dom::array tests);
  bool read_plain_pass(simdjson::dom::element test);
  void read_test(simdjson::dom::element test);
  void read_steps(simdjson::dom::array steps);
  /// Nothing for an array or an object.
  std::optional<std::string_view> as_text(simdjson::dom::element value);
  std::string_view text_in(std::string_view key, simdjson::dom::element value);

  Assembler& assembler_;
  Assembler::ThreadState& thread_state_;
  const Host& host_;
  simdjson::dom::parser parser_;
  std::unordered_map<std::string, Columns> columns_by_keys_;

  // Of the current object.
  std::string keys_;  ///< each followed by a zero
  std::vector<std::string_view> cells_;
  std::vector<size_t> nested_cells_;
  std::deque<std::string> numbers_;
  std::vector<Result> results_;
  std::vector<JobStep> steps_;
  std::vector<std::string> bad_tests_;
};

}  // namespace flakecast::records
