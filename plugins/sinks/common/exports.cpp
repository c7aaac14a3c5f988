#include "alertmanager/alertmanager_sink.hpp"
#include "email/email_sink.hpp"
#include "file/file_sink.hpp"
#include "slack/slack_sink.hpp"
#include "webhook/webhook_sink.hpp"

FLAKECAST_PLUGINS(flakecast::sinks::AlertmanagerSink, flakecast::sinks::EmailSink, flakecast::sinks::FileSink,
                  flakecast::sinks::SlackSink, flakecast::sinks::WebhookSink)
