// The host's side of the border: the functions of fc_host, which let no exception out.
#include "host/instance.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <deque>
#include <flakecast/encoding.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

#include "host/crash_reporter.hpp"
#include "host/older_plugins.hpp"
#include "model/batch_check.hpp"
#include "model/limited_table.hpp"

namespace flakecast::host {

PluginState changes_since(const PluginState& before, const PluginState& after) {
  PluginState changed;
  std::ranges::set_difference(after, before, std::inserter(changed, changed.end()));
  return changed;
}

/// One call into a plugin, and all that the plugin hands over during it.
class PluginInstance::Call {
 public:
  explicit Call(PluginInstance& instance, const SourceOutput* output = nullptr)
      : instance_(instance), output_(output) {}

  const fc_host* host() const { return &host_; }

  void check(fc_status status) const {
    if (!fault_.empty()) throw Error("{}", fault_);
    if (status != FC_DONE) throw Error("{}", answer.reason.empty() ? "it failed, and gave no reason" : answer.reason);
  }

  const History* history = nullptr;  ///< in `clues`, of which the plugin may see the records before `visible`
  RecordId visible = 0;

  std::vector<Clue> clues;
  Detected detected;
  SinkAnswer answer;

 private:
  /// Runs `body` on the call behind `context`, one thread at a time. An exception becomes the plugin's fault.
  template <class Body>
  static void enter(void* context, Body body) noexcept {
    Call& call = *static_cast<Call*>(context);
    const std::scoped_lock lock(call.mutex_);
    try {
      body(call);
    } catch (const std::exception& error) {
      if (call.fault_.empty()) call.fault_ = error.what();
    }
  }

  static std::string text_of(fc_str text) { return valid_utf8(std::string(from_abi(text))); }

  const SourceOutput& output() const {
    if (!output_) throw Error("it emitted records or a problem outside `read`");
    return *output_;
  }

  static void log(void* context, fc_level level, fc_str text) {
    enter(context, [&](Call& call) {
      if (level == FC_LOG_PROGRESS) {
        if (call.output_ && call.output_->progress) call.output_->progress(from_abi(text));
        return;
      }
      const auto as = level == FC_LOG_WARNING ? spdlog::level::warn
                      : level == FC_LOG_INFO  ? spdlog::level::info
                                              : spdlog::level::debug;
      spdlog::log(as, "{}: {}", call.instance_.printable_name_, printable(from_abi(text)));
    });
  }

  static void explain(void* context, fc_str text) {
    enter(context, [&](Call& call) { call.answer.reason = text_of(text); });
  }

  static int cancelled(void* context) {
    const CallContext& around = static_cast<Call*>(context)->instance_.context_;
    return (around.stop && *around.stop) || (around.deadline && std::time(nullptr) > around.deadline);
  }

  static fc_str load_state(void* context, fc_str key) {
    fc_str value{};
    enter(context, [&](Call& call) {
      const PluginState& state = call.instance_.state_;
      if (const auto found = state.find(from_abi(key)); found != state.end())
        value = to_abi(call.lent_.emplace_back(found->second));
    });
    return value;
  }

  static void save_state(void* context, fc_str key, fc_str value) {
    enter(context, [&](Call& call) { call.instance_.state_[std::string(from_abi(key))] = from_abi(value); });
  }

  static void emit_records(void* context, const fc_table* batch, fc_str cursor_key, fc_str cursor) {
    enter(context, [&](Call& call) {
      // After a batch that was not kept, no later cursor may claim that it was.
      if (!call.fault_.empty()) return;
      PluginState saved;
      if (cursor.size) saved.emplace(from_abi(cursor_key), from_abi(cursor));
      const WidenedBatch widened(batch);
      model::check_batch(widened.table());
      call.output().records(model::LimitedTable(widened.table()).table(), saved);
      for (const auto& [key, value] : saved) call.instance_.state_[key] = value;
    });
  }

  static void emit_problem(void* context, uint64_t line, fc_str text, int lost) {
    enter(context, [&](Call& call) { call.output().problem(line, text_of(text), lost != 0); });
  }

  static void emit_clue(void* context, fc_cause cause, double weight, uint32_t test, fc_str reason) {
    enter(context, [&](Call& call) {
      if (static_cast<size_t>(cause) >= kCauseNames.size() || !std::isfinite(weight) || weight <= 0) {
        throw Error("it gave a clue with an unknown cause, or a weight that is no positive number");
      }
      call.clues.push_back({cause, weight, text_of(reason), test});
    });
  }

  static void emit_finding(void* context, fc_str json) {
    enter(context, [&](Call& call) {
      try {
        call.detected.findings.push_back(parse_finding(text_of(json)));
      } catch (const Error& error) {
        throw Error("it emitted an invalid finding: {}", error.what());
      }
    });
  }

  static void emit_cause(void* context, fc_str json) {
    enter(context, [&](Call& call) {
      try {
        call.detected.causes.push_back(parse_added_cause(text_of(json)));
      } catch (const Error& error) {
        throw Error("it emitted an invalid cause: {}", error.what());
      }
    });
  }

  static void emit_receipt(void* context, fc_str receipt, uint32_t retry_after_s) {
    enter(context, [&](Call& call) {
      call.answer.receipt = from_abi(receipt);
      call.answer.retry_after_s = retry_after_s;
    });
  }

  template <class Group>
  static fc_array visible_records(void* context, RecordId id, const Group& (History::*group_of)(RecordId) const) {
    const Call& call = *static_cast<Call*>(context);
    if (id >= call.visible) return {};
    const Array<RecordId> all = call.history->records_of((call.history->*group_of)(id));
    return {&all.front(), static_cast<size_t>(std::ranges::lower_bound(all, call.visible) - all.begin()),
            sizeof(RecordId)};
  }
  static fc_array retry_sequence(void* context, RecordId id) {
    return visible_records(context, id, &History::sequence_of);
  }
  static fc_array series(void* context, RecordId id) { return visible_records(context, id, &History::series_of); }

  PluginInstance& instance_;
  const SourceOutput* output_;
  CrashReporter reporter_{instance_.printable_name_};
  std::mutex mutex_;
  std::string fault_;
  std::deque<std::string> lent_;
  fc_host host_{sizeof(fc_host),
                this,
                instance_.context_.now,
                instance_.context_.since,
                instance_.context_.deadline,
                log,
                explain,
                cancelled,
                load_state,
                save_state,
                emit_records,
                emit_problem,
                emit_clue,
                emit_finding,
                emit_receipt,
                instance_.context_.identity,
                retry_sequence,
                series,
                emit_cause};
};

PluginInstance::PluginInstance(PluginEntry entry, std::string_view options, CallContext context)
    : entry_(std::move(entry)), printable_name_(printable(entry_.name)), context_(context) {
  if (!entry_.functions.create) return;
  Call call(*this);
  call.check(entry_.functions.create(call.host(), to_abi(options), &self_));
}

PluginInstance::~PluginInstance() {
  const CrashReporter reporter(printable_name_);
  if (entry_.functions.destroy) entry_.functions.destroy(self_);
}

int PluginInstance::recognise(const fc_input& input) {
  int score = 0;
  if (!entry_.functions.recognise) return score;
  Call call(*this);
  call.check(entry_.functions.recognise(self_, call.host(), &input, &score));
  return score;
}

void PluginInstance::read(const fc_input* input, const SourceOutput& output) {
  Call call(*this, &output);
  call.check(entry_.functions.read(self_, call.host(), input));
}

void PluginInstance::check_not_cancelled() const {
  if (context_.stop && *context_.stop) throw Error("it was stopped");
  if (context_.deadline && std::time(nullptr) > context_.deadline)
    throw Error(R"(it ran past the config's "detector_timeout")");
}

void PluginInstance::clues(const fc_history& history, const std::function<void(RecordId red, Clue clue)>& take) {
  const NarrowedHistory narrowed(history, values_known_to(entry_.abi_minor));
  const History whole(narrowed.raw());
  const Array<Record> records = whole.records();
  for (RecordId red = 0; red < records.size(); ++red) {
    if (!is_red(records[red])) continue;
    fc_table past = whole.raw();
    past.records.count = std::ranges::upper_bound(records, time_of(records[red]), {}, time_of) - records.begin();
    Call call(*this);
    call.history = &whole;
    call.visible = past.records.count;
    const fc_status status = entry_.functions.clues(self_, call.host(), &past, red);
    check_not_cancelled();
    call.check(status);
    for (Clue& clue : call.clues) take(red, std::move(clue));
  }
}

Detected PluginInstance::detect(const fc_history& history) {
  if (!entry_.functions.detect) return {};
  Call call(*this);
  const NarrowedHistory narrowed(history, values_known_to(entry_.abi_minor));
  const fc_status status = entry_.functions.detect(self_, call.host(), &narrowed.raw());
  check_not_cancelled();
  call.check(status);
  return std::move(call.detected);
}

SinkAnswer PluginInstance::deliver(std::string_view envelope, std::string_view receipt) {
  Call call(*this);
  const fc_status status = entry_.functions.deliver(self_, call.host(), to_abi(envelope), to_abi(receipt));
  call.answer.status = status;
  return std::move(call.answer);
}

}  // namespace flakecast::host
