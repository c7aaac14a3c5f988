// Offers the commands of core/commands on the command line, run here or on a server.
#pragma once

#include <memory>

#include "cli/command.hpp"
#include "commands/command.hpp"

namespace flakecast::cli {

/// Runs it on the server if --server is given, and else here, and prints what it gives.
ExitStatus run_shared(Invocation& call, commands::Request request);

/// Adds the command with an option for each of its parameters, and --server. `positional` is one that is an argument
/// instead, named in capitals.
CLI::App& add_shared(CLI::App& parent, CommandLine& line, const std::string& name, const std::string& positional = {});

}  // namespace flakecast::cli
