#include "cli/invocation.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstring>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <iostream>

#include "cli/settings.hpp"
#include "cli/terminal.hpp"

namespace flakecast::cli {
namespace {

void log_some(spdlog::level::level_enum level, const std::vector<model::Problem>& problems) {
  constexpr size_t kMost = 20;
  for (size_t i = 0; i < std::min(problems.size(), kMost); ++i) {
    spdlog::log(level, "{}", printable(to_string(problems[i])));
  }
  if (problems.size() > kMost) spdlog::log(level, "and {} more", with_commas(problems.size() - kMost));
}

}  // namespace

ExitStatus Invocation::run(const CommandLine::Action& action) try {
  engine::Settings settings = settings_from(arguments_);
  settings.progress = [this](std::string_view activity) { progress_.update(activity); };
  has_own_rules_ = !settings.config.rules.empty();
  task_.emplace(engine_.emplace(std::move(settings)));
  const ExitStatus status = action(*this);
  if (!out().flush()) throw Error("the output cannot be written: {}", std::strerror(errno));
  log_diagnostics();
  return status == ExitStatus::done && !task_->diagnostics().problems.empty() ? ExitStatus::partial : status;
} catch (const std::exception& error) {
  progress_.finish();
  log_diagnostics();
  spdlog::error("{}", printable(error.what()));
  return ExitStatus::failed;
}

std::ostream& Invocation::out() {
  progress_.finish();
  return std::cout;
}

report::TerminalStyle Invocation::style() {
  constexpr size_t kLongestReadableLine = 120;
  return {std::min(terminal_width(STDOUT_FILENO), kLongestReadableLine), wants_colour(STDOUT_FILENO)};
}

std::unique_ptr<report::Page> Invocation::page() {
  return format() == Format::markdown ? report::markdown_page(out()) : report::terminal_page(out(), style());
}

void Invocation::log_diagnostics() {
  if (!task_ || (diagnostics_in_output_ && is_terminal(STDOUT_FILENO))) return;
  if (!diagnostics_in_output_) log_some(spdlog::level::warn, task_->diagnostics().notes);
  log_some(spdlog::level::err, task_->diagnostics().problems);
}

}  // namespace flakecast::cli
