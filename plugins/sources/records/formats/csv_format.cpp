#include <algorithm>

#include "assembler.hpp"
#include "formats.hpp"

namespace flakecast::records {
namespace {

Columns columns_of(const CsvHeader& header) {
  return Columns(std::vector<std::string_view>(header.names.begin(), header.names.end()), header.separator == ';');
}

class CsvFile {
 public:
  CsvFile(const Input& input, const CsvHeader& header, const Host& host, DateOrder order)
      : host_(host),
        reader_(BlockReader(input), header),
        columns_(columns_of(header)),
        assembler_(input, host, order) {}

  void read_rows() {
    for (CsvRow row; reader_.next(row) && !host_.cancelled();) {
      if (!row.fault.empty()) {
        host_.problem(row.line, row.fault);
        continue;
      }
      for (const Column& column : columns_.all()) {
        if (column.meaning != Meaning::test && is_absent(row.cells[column.cell])) row.cells[column.cell] = {};
      }
      if (!add(row.line, row.cells)) waiting_.push_back({row.line, {row.cells.begin(), row.cells.end()}});
    }
  }

  void finish() {
    assembler_.begin_second_pass();
    for (const auto& [line, cells] : waiting_) add(line, std::vector<std::string_view>(cells.begin(), cells.end()));
    host_.emit(batch_);
    assembler_.finish();
  }

 private:
  struct WaitingRow {
    uint64_t line;
    std::vector<std::string> cells;
  };

  /// False if the row has to wait.
  bool add(uint64_t line, Cells cells) try {
    return assembler_.add({line, columns_, cells}, {}, batch_);
  } catch (const Error& error) {
    host_.problem(line, error.what());
    return true;
  }

  const Host& host_;
  CsvReader reader_;
  Columns columns_;
  Assembler assembler_;
  TableBuilder batch_;
  std::vector<WaitingRow> waiting_;
};

}  // namespace

std::optional<CsvHeader> find_records_header(std::string_view head) {
  // Prose, code and JSON can be split at commas too, but not into plain names.
  const auto is_code = [](std::string_view name) { return name.find_first_of("{}\"`=") != std::string_view::npos; };
  std::optional<CsvHeader> header = find_csv_header(head, [&](Cells names) -> int {
    if (std::ranges::any_of(names, is_code)) return 0;
    const Columns columns(names);
    return columns.describe_records() ? columns.all().size() : 0;
  });
  if (!header) return header;
  const Columns columns = columns_of(*header);
  header->least_cells = columns.outcome() ? columns.outcome()->cell + 1 : header->names.size();
  return header;
}

void read_csv(const Input& input, const CsvHeader& header, const Host& host, DateOrder order) {
  CsvFile file(input, header, host, order);
  try {
    file.read_rows();
  } catch (const Error&) {
    file.finish();
    throw;
  }
  file.finish();
}

}  // namespace flakecast::records
