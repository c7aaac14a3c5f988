#pragma once

#include <nlohmann/json.hpp>

#include "commands/command.hpp"

namespace flakecast::mcp {

/// The answer to `tools/list`.
nlohmann::json tool_list();

bool is_tool(std::string_view name);

/// What a call of a tool asks for. Throws Error if its arguments will not do.
commands::Request request_of(engine::Task& task, std::string_view tool, const nlohmann::json& arguments);

}  // namespace flakecast::mcp
