// The plugin's side of the border: C entry points that call the C++ classes and let no exception out.
#include <algorithm>
#include <deque>
#include <flakecast/plugin.hpp>

namespace flakecast {

void Host::remark(uint64_t line, std::string_view text, bool lost) const {
  const std::string placed = file_.empty() ? std::string(text) : fmt::format("{}:{}: {}", file_, line, text);
  raw_.emit_problem(raw_.context, file_.empty() ? line : 0, to_abi(placed), lost);
}

Record Host::identity(TableBuilder& batch) const {
  if (!raw_.identity) return {};
  const Table given(*raw_.identity);
  Record record = given.record(0);
  for (const auto& field : kTextFields) record.*field.member = batch.name(given.text(record.*field.member));
  for (const auto set : {&Record::labels, &Record::context}) {
    std::vector<Label> labels;
    for (const Label& label : given.labels(record.*set))
      labels.push_back({batch.name(given.text(label.key)), batch.name(given.text(label.value))});
    record.*set = batch.labels(std::move(labels));
  }
  return record;
}

size_t Input::read(char* buffer, size_t capacity) const {
  const int64_t count = raw_.read(raw_.context, buffer, capacity);
  if (count < 0) throw Error("the rest of the file cannot be read");
  return count;
}

std::string Input::read_all(size_t limit) const {
  constexpr size_t kLargestStep = 1 << 20;
  constexpr size_t kLargestCopy = 32 << 20;
  std::string text;
  for (size_t step = head().size() + 1;; step = std::min({text.size(), kLargestStep, limit - text.size()}) + 1) {
    const size_t size = text.size();
    // Growing holds the text twice for a moment, whereas room that is never written to takes no memory.
    if (size > kLargestCopy && size + step > text.capacity() && limit < UINT32_MAX) text.reserve(limit + 1);
    text.resize(size + step);
    text.resize(size + read(text.data() + size, step));
    if (text.size() == size) return text;
    if (text.size() > limit) throw Error("the file is larger than the limit of {} MiB for its kind", limit >> 20);
  }
}

namespace detail {
namespace {

template <class Body>
fc_status guarded(const fc_host* host, Body body, fc_status on_exception = FC_FAILED) noexcept {
  try {
    body();
    return FC_DONE;
  } catch (const std::exception& error) {
    host->explain(host->context, to_abi(error.what()));
  } catch (...) {
    host->explain(host->context, to_abi("it threw something that is no std::exception"));
  }
  return on_exception;
}

template <class Kind>
Kind& as(void* self) {
  return static_cast<Kind&>(*static_cast<Plugin*>(self));
}

fc_status call_recognise(void* self, const fc_host* host, const fc_input* input, int* score) {
  return guarded(host, [&] { *score = as<Source>(self).recognise(Input(*input)); });
}

fc_status call_read(void* self, const fc_host* host, const fc_input* input) {
  auto& source = as<Source>(self);
  return guarded(host, [&] { input ? source.read(Input(*input), Host(*host)) : source.fetch(Host(*host)); });
}

fc_status call_clues(void* self, const fc_host* host, const fc_table* past, uint32_t red) {
  return guarded(host, [&] { as<Detector>(self).clues(Table(*past), red, Host(*host)); });
}

fc_status call_detect(void* self, const fc_host* host, const fc_history* history) {
  return guarded(host, [&] { as<Detector>(self).detect(History(*history), Host(*host)); });
}

fc_status call_deliver(void* self, const fc_host* host, fc_str envelope, fc_str receipt) {
  Delivery delivery;
  const auto deliver = [&] { delivery = as<Sink>(self).deliver(from_abi(envelope), from_abi(receipt), Host(*host)); };
  if (const fc_status status = guarded(host, deliver, FC_TRY_LATER); status != FC_DONE) return status;
  host->emit_receipt(host->context, to_abi(delivery.receipt), delivery.retry_after_s);
  if (delivery.answer == Delivery::Answer::done) return FC_DONE;
  host->explain(host->context, to_abi(delivery.reason));
  return delivery.answer == Delivery::Answer::later ? FC_TRY_LATER : FC_FAILED;
}

struct Description {
  PluginInfo info;
  std::string options;
  std::string topics;
  std::string roles;
  fc_plugin raw{};
};

}  // namespace

fc_status create(Factory factory, const fc_host* host, fc_str options, void** self) {
  return guarded(host, [&] { *self = factory(Options(from_abi(options))).release(); });
}

const fc_plugin* describe(fc_kind kind, PluginInfo info, bool gives_clues, decltype(fc_plugin::create) create) {
  static std::deque<Description> descriptions;
  Description& description = descriptions.emplace_back();
  description.options = to_json(info.options);
  for (const std::string& topic : info.topics) description.topics += (description.topics.empty() ? "" : " ") + topic;
  for (const auto& [kind, role] : info.roles) description.roles += fmt::format("{}={} ", kind, to_string(role));
  description.info = std::move(info);
  description.raw = {.size = sizeof(fc_plugin),
                     .kind = kind,
                     .name = description.info.name.c_str(),
                     .summary = description.info.summary.c_str(),
                     .options = description.options.c_str(),
                     .create = create,
                     .destroy = [](void* self) { delete static_cast<Plugin*>(self); },
                     .recognise = kind == FC_SOURCE ? call_recognise : nullptr,
                     .read = kind == FC_SOURCE ? call_read : nullptr,
                     .clues = gives_clues ? call_clues : nullptr,
                     .detect = kind == FC_DETECTOR ? call_detect : nullptr,
                     .deliver = kind == FC_SINK ? call_deliver : nullptr,
                     .topics = description.topics.empty() ? nullptr : description.topics.c_str(),
                     .roles = description.roles.c_str()};
  return &description.raw;
}

}  // namespace detail
}  // namespace flakecast
