// A table as it is copied from a dataset viewer: cells between bars, a ruled line under a header that describes each
// column, lists that run over many lines, and the rest of the page around it. Plain Markdown is a case of it.
#pragma once

#include <flakecast/csv.hpp>

namespace flakecast::events {

struct PastedHeader {
  std::vector<std::string> columns;
  size_t rule = 0;  ///< the index of the ruled line
};

std::optional<PastedHeader> find_pasted_header(std::string_view text);
void for_each_pasted_row(std::string_view text, const PastedHeader& header,
                         const std::function<void(const CsvRow&)>& visit);

}  // namespace flakecast::events
