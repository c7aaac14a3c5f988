// All that a C++ plugin needs. Derive from Source, Detector or Sink, give the class a `static PluginInfo info()`
// and, if it has options, a constructor from Options; then name it in FLAKECAST_PLUGINS. Exceptions stop at the
// border, and are reported under the plugin's name.
#pragma once

#include <flakecast/error.hpp>
#include <flakecast/finding.hpp>
#include <flakecast/history.hpp>
#include <flakecast/options.hpp>
#include <flakecast/table_builder.hpp>
#include <memory>
#include <type_traits>

namespace flakecast {

struct PluginInfo {
  std::string name;
  std::string summary;
  std::vector<Option> options{};
  std::vector<std::string> topics{};    ///< that a sink takes; if none are named, `incident` and `digest`
  std::map<std::string, Role> roles{};  ///< of a detector's kinds of finding, where that is not `cause`
};

/// The host, for the length of one call. Safe to use from any thread.
class Host {
 public:
  explicit Host(const fc_host& raw) : raw_(raw) {}

  /// The scan's clock; 0 if the input alone says what time it is.
  Time now() const { return raw_.now; }
  /// A source need not fetch what finished before this.
  Time since() const { return raw_.since; }
  /// By the system's clock; 0 if there is none.
  Time deadline() const { return raw_.deadline; }
  /// True once the user has stopped the scan or the deadline has passed: return soon.
  bool cancelled() const { return raw_.cancelled(raw_.context) != 0; }

  /// A few words on how far the work has come, for the progress line.
  void progress(std::string_view text) const { raw_.log(raw_.context, FC_LOG_PROGRESS, to_abi(text)); }
  void debug(std::string_view text) const { raw_.log(raw_.context, FC_LOG_DEBUG, to_abi(text)); }
  void info(std::string_view text) const { raw_.log(raw_.context, FC_LOG_INFO, to_abi(text)); }
  void warn(std::string_view text) const { raw_.log(raw_.context, FC_LOG_WARNING, to_abi(text)); }

  /// A little state, which outlives the process when there is a store.
  std::string load(std::string_view key) const {
    return std::string(from_abi(raw_.load_state(raw_.context, to_abi(key))));
  }
  void save(std::string_view key, std::string_view value) const {
    raw_.save_state(raw_.context, to_abi(key), to_abi(value));
  }

  /// Sources: the run and job that the user means, for inputs that do not say so. Empty if there is none.
  Record identity(TableBuilder& batch) const;
  /// Sources: hands over a batch. A cursor is saved as the state under `cursor_key`, atomically with it.
  void emit(const TableBuilder& batch, std::string_view cursor_key = {}, std::string_view cursor = {}) const {
    raw_.emit_records(raw_.context, &batch.table().raw(), to_abi(cursor_key), to_abi(cursor));
  }
  /// Sources: a part of the input could not be read. The scan goes on, and counts as done in part.
  void problem(uint64_t line, std::string_view text) const { remark(line, text, true); }
  /// Sources: something the user should know about an input that was read.
  void note(uint64_t line, std::string_view text) const { remark(line, text, false); }
  /// Sources: the same host, whose problems and notes name this file. For a file that the source fetched itself.
  Host within(std::string_view file) const {
    Host inner(raw_);
    inner.file_ = file;
    return inner;
  }

  /// Detectors, in `clues`: the tries of a record's job on the same code, as far as they are in `past`. Oldest first.
  Array<RecordId> retry_sequence(RecordId id) const { return Array<RecordId>(raw_.retry_sequence(raw_.context, id)); }
  /// The same for all the records of its series.
  Array<RecordId> series(RecordId id) const { return Array<RecordId>(raw_.series(raw_.context, id)); }
  /// Detectors, in `clues`.
  void emit(const Clue& clue) const {
    raw_.emit_clue(raw_.context, clue.cause, clue.weight, clue.test, to_abi(clue.reason));
  }
  /// Detectors, in `detect`.
  void emit(const Finding& finding) const { raw_.emit_finding(raw_.context, to_abi(to_json(finding))); }

  void emit(const AddedCause& added) const { raw_.emit_cause(raw_.context, to_abi(to_json(added))); }

 private:
  void remark(uint64_t line, std::string_view text, bool lost) const;

  const fc_host& raw_;
  std::string_view file_;
};

/// A file that the host has unpacked and turned into UTF-8, or an address such as github:owner/name.
class Input {
 public:
  explicit Input(const fc_input& raw) : raw_(raw) {}

  std::string_view name() const { return from_abi(raw_.name); }
  bool is_address() const { return raw_.read == nullptr; }
  /// False for a file that was found in a folder or an archive.
  bool is_named() const { return raw_.named != 0; }
  /// The first 64 KiB or more, or all of a shorter file. Reading starts with it again.
  std::string_view head() const { return from_abi(raw_.head); }

  /// Fills the buffer as far as it can; 0 at the end. Throws Error if the file is damaged.
  size_t read(char* buffer, size_t capacity) const;
  /// The rest of the file. Throws Error if that is more than `limit` bytes.
  std::string read_all(size_t limit) const;

 private:
  const fc_input& raw_;
};

class Plugin {
 public:
  virtual ~Plugin() = default;
};

class Source : public Plugin {
 public:
  /// From 0 (not mine) to 100 (certainly mine), judging by the input's head. The highest score reads it.
  virtual int recognise(const Input& /*input*/) { return 0; }
  virtual void read(const Input& /*input*/, const Host& /*host*/) { throw Error("this source takes no path"); }
  /// Reads what the options name, for a configured source that has no path.
  virtual void fetch(const Host& /*host*/) { throw Error("this source needs a path"); }
};

class Detector : public Plugin {
 public:
  /// May emit clues about one red. `past` ends with the records that finished when it did.
  virtual void clues(const Table& /*past*/, RecordId /*red*/, const Host& /*host*/) {}
  /// May emit findings.
  virtual void detect(const History& /*history*/, const Host& /*host*/) {}
};

/// A sink's answer. An exception counts as `later`.
struct Delivery {
  enum class Answer { done, later, never };

  Answer answer = Answer::done;
  std::string reason{};   ///< why it is not done
  std::string receipt{};  ///< given back with the next message on the same subject, such as a thread's id
  uint32_t retry_after_s = 0;
};

class Sink : public Plugin {
 public:
  /// `envelope` is a JSON object with a topic.
  virtual Delivery deliver(std::string_view envelope, std::string_view receipt, const Host& host) = 0;
};

namespace detail {

using Factory = std::unique_ptr<Plugin> (*)(const Options&);

fc_status create(Factory factory, const fc_host* host, fc_str options, void** self);
/// The result lives as long as the library.
const fc_plugin* describe(fc_kind kind, PluginInfo info, bool gives_clues, decltype(fc_plugin::create) create);

template <class T>
std::unique_ptr<Plugin> make(const Options& options) {
  if constexpr (std::is_constructible_v<T, const Options&>) {
    return std::make_unique<T>(options);
  } else {
    return std::make_unique<T>();
  }
}

template <class T>
const fc_plugin* describe() {
  const auto create_one = [](const fc_host* host, fc_str options, void** self) {
    return create(make<T>, host, options, self);
  };
  if constexpr (std::is_base_of_v<Detector, T>) {
    const bool gives_clues = !std::is_same_v<decltype(&T::clues), decltype(&Detector::clues)>;
    return describe(FC_DETECTOR, T::info(), gives_clues, create_one);
  } else {
    return describe(std::is_base_of_v<Source, T> ? FC_SOURCE : FC_SINK, T::info(), false, create_one);
  }
}

template <class... Plugins>
const fc_library* library() noexcept {
  try {
    static const std::array plugins{describe<Plugins>()...};
    static const fc_library described{FC_ABI_MAJOR, FC_ABI_MINOR, plugins.size(), plugins.data()};
    return &described;
  } catch (...) {
    return nullptr;
  }
}

}  // namespace detail
}  // namespace flakecast

/// Exports the named classes. Use it once in a library, outside any namespace.
#define FLAKECAST_PLUGINS(...) \
  extern "C" const fc_library* flakecast_library() { return ::flakecast::detail::library<__VA_ARGS__>(); }
