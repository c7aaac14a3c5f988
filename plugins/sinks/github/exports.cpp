#include "comment_sink.hpp"
#include "issue_sink.hpp"
#include "rerun_sink.hpp"

FLAKECAST_PLUGINS(flakecast::github::CommentSink, flakecast::github::IssueSink, flakecast::github::RerunSink)
