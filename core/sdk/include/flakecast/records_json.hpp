#pragma once

#include <flakecast/table.hpp>
#include <vector>

namespace flakecast {

/// Writes the records of one table in the records format. The table's storage must outlive it.
class RecordEncoder {
 public:
  enum class Tests {
    all,
    eventful,  ///< leaves out those that were one plain pass
  };

  explicit RecordEncoder(const Table& table, Tests tests = Tests::all);

  /// One JSON object in ASCII, and a line end. Valid until the next call.
  /// `more` is further members, already encoded, such as `"a":1,"b":2`.
  const std::string& line(const Record& record, std::string_view more = {});

 private:
  const std::string& quoted(Name name);
  std::string& next();
  std::string& start(std::string_view key);
  void put_word(std::string_view key, std::string_view word);
  void put_name(std::string_view key, Name name);
  template <class Number>
  void put_number(std::string_view key, Number number);
  void put_labels(std::string_view key, uint32_t set);
  void put_try(const Result& result);
  void put_test(const Record& record, TestId test);
  void put_tests(const Record& record);
  void put_steps(const Record& record);

  Table table_;
  Tests tests_;
  std::vector<std::string> quoted_;  ///< by name; empty until it is needed
  std::string line_;
};

}  // namespace flakecast
