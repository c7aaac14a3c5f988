// A Model Context Protocol server on a pair of streams: JSON-RPC 2.0, a message a line.
#pragma once

#include <functional>
#include <iosfwd>

#include "commands/command.hpp"

namespace flakecast::mcp {

/// Runs a command over a file, a store or a server, and returns its output. Throws Error.
using RunCommand = std::function<std::string(engine::Task&, const commands::Request&)>;

/// Answers until the input ends. Each call of a tool is a task of its own.
void serve(std::istream& in, std::ostream& out, const engine::Engine& shared, const RunCommand& run,
           std::string_view version);

}  // namespace flakecast::mcp
