#include "command.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast::exec {
namespace {

bool can_be_found(const std::string& program, const std::filesystem::path& directory) {
  const char* path = std::getenv("PATH");
  const auto is_in = [&](std::string_view folder) {
    std::error_code ignored;
    return std::filesystem::exists(directory / folder / program, ignored);
  };
  if (program.find('/') != std::string::npos) return is_in(".");
  return !path || std::ranges::any_of(split(path, ':'), is_in);
}

}  // namespace

std::vector<Option> Command::options(std::vector<Option> own) {
  own.insert(own.begin(),
             {{.name = "command",
               .type = OptionType::list,
               .help = "The program and its arguments; no shell reads them",
               .required = true},
              {"directory", OptionType::path, ".", "Where it runs, from the config's folder"},
              {.name = "env", .type = OptionType::map, .help = "More environment variables", .secret = true},
              {"timeout", OptionType::duration, "60s", "When it is killed, with its children"}});
  return own;
}

Command::Command(const Options& options)
    : program_{.command = options.list("command"),
               .directory = options.text("directory"),
               .timeout_s = options.duration("timeout")} {
  if (program_.command.empty() || name().empty()) throw Error(R"("command" names no program)");
  if (program_.timeout_s <= 0) throw Error(R"("timeout" must be longer than 0s)");
  if (!std::filesystem::is_directory(program_.directory)) throw Error("there is no folder {}", program_.directory);
  if (program_.command.size() == 1 && name().find(' ') != std::string::npos &&
      !std::filesystem::exists(std::filesystem::path(program_.directory) / name())) {
    throw Error(R"(no shell reads "command", so write it as a list, such as [python3, script.py])");
  }
  if (!options.map("env").contains("PATH") && !can_be_found(name(), program_.directory))
    throw Error("{} cannot be run: there is no such program", name());
  for (const auto& [key, value] : options.map("env")) program_.environment.push_back(fmt::format("{}={}", key, value));
}

ProgramResult Command::run(std::string_view input, const std::vector<std::string>& variables, const Host& host) const {
  Program program = program_;
  program.input = input;
  program.environment.insert(program.environment.end(), variables.begin(), variables.end());
  program.cancelled = [&] { return host.cancelled(); };
  ProgramResult result = run_program(program);
  for (const std::string_view line : split(result.errors, '\n')) {
    if (!line.empty()) host.debug(line);
  }
  return result;
}

std::string Command::output(std::string_view input, const std::vector<std::string>& variables, const Host& host) const {
  ProgramResult result = run(input, variables, host);
  if (result.status != 0) throw Error("{} {}", name(), result.describe_failure());
  return std::move(result.output);
}

std::string time_variable(std::string_view name, Time time) {
  return fmt::format("{}={}", name, time ? format_time(time) : "");
}

std::string_view last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace flakecast::exec
