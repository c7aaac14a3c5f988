// What the names of jobs say about how they are related.
#pragma once

#include <flakecast/table.hpp>
#include <string>

namespace flakecast {

/// The job's name with its platform left out, which "test (linux, 2)" and "test (macos-14, 2)" share.
std::string family_name(const Table& table, const Record& record);

/// From 0 to 1: how likely one name is a new spelling of the other, by the words that they share.
double name_likeness(std::string_view a, std::string_view b);

}  // namespace flakecast
