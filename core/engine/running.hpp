#pragma once

#include "engine/task.hpp"
#include "runners/suite.hpp"

namespace flakecast::engine {

/// Reads a runner's report with the sources that read any input. The task must outlive it.
runners::ReportReader report_reader(const Task& task);

}  // namespace flakecast::engine
