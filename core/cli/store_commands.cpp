#include <CLI/CLI.hpp>

#include "cli/invocation.hpp"

namespace flakecast {

void add_store_commands(CLI::App& /*program*/, CommandLine& /*line*/) {}

}  // namespace flakecast
