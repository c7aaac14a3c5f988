// The two formats of records. Each reader keeps what it has read when the file turns out to be damaged.
#pragma once

#include <flakecast/cells.hpp>
#include <flakecast/csv.hpp>

namespace flakecast::records {

bool is_json_of_records(std::string_view head);
void read_json(const Input& input, const Host& host, DateOrder order);

std::optional<CsvHeader> find_records_header(std::string_view head);
void read_csv(const Input& input, const CsvHeader& header, const Host& host, DateOrder order);

}  // namespace flakecast::records
