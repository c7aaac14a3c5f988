#include "exec_detector.hpp"
#include "exec_sink.hpp"
#include "exec_source.hpp"

FLAKECAST_PLUGINS(flakecast::exec::ExecSource, flakecast::exec::ExecDetector, flakecast::exec::ExecSink)
