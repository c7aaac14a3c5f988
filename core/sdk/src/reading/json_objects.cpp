#include <re2/re2.h>

#include <algorithm>
#include <flakecast/json_mending.hpp>
#include <flakecast/json_objects.hpp>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>
#include <nlohmann/json.hpp>

namespace flakecast {
namespace {

constexpr size_t kLongestObject = 256 << 20;

/// Anything is taken for JSON Lines unless it opens as an array, or as an object that goes on in the next line.
bool has_an_object_a_line(std::string_view head) {
  static const RE2 nested(R"(^(?:\s*(?:```|//|#).*\n)*\s*)"
                          R"((\[\s*[{\]]|\{(?:[^\r\n]*[,{])?\s*[\r\n]\s*"|\{.*\[\s*\n[ \t]+\{))",
                          RE2::Latin1);
  return !RE2::PartialMatch(head, nested);
}

char line_end_of(std::string_view head) {
  return head.find('\n') == std::string_view::npos && head.find('\r') != std::string_view::npos ? '\r' : '\n';
}

/// What a chat or a ticket puts around pasted text.
bool is_code_fence(const JsonText& object) { return object.text.starts_with("```"); }

/// The length of the object that `text` opens with; nothing if it does not close.
std::optional<size_t> object_length(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      // No string holds a line break, so a lost quote spoils one object and no more.
      if (c == '\\') ++at;
      in_string = c != '"' && c != '\n';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return std::nullopt;
}

std::optional<size_t> stray_text_length(std::string_view text) {
  const size_t end = text.find_first_of("{\n");
  return end == std::string_view::npos ? std::nullopt : std::optional(end);
}

void check_values(const JsonText& object) {
  if (object.text.size() > kMostJsonValues && measure_json(object.text).values > kMostJsonValues) {
    throw Error("line {} starts an object of more than {} values, which is the limit", object.line,
                with_commas(kMostJsonValues));
  }
}

}  // namespace

JsonSplitter::JsonSplitter(BlockReader blocks, std::string_view head)
    : blocks_(std::move(blocks)), one_a_line_(has_an_object_a_line(head)), line_end_(line_end_of(head)) {}

bool JsonSplitter::next(JsonBlock& block) {
  block.objects.clear();
  while (block.objects.empty() && !blocks_.at_end()) {
    const std::string_view text = blocks_.next(block.buffer);
    const std::string_view rest = one_a_line_ ? split_lines(text, block.objects) : split_nested(text, block.objects);
    if (rest.size() >= kLongestObject) {
      throw Error("line {} starts an object longer than {} MiB, which is the limit", line_, kLongestObject >> 20);
    }
    if (blocks_.at_end() && !trim(rest).empty()) block.objects.push_back({line_, rest, count_++});
    std::erase_if(block.objects, is_code_fence);
    std::ranges::for_each(block.objects, check_values);
    if (blocks_.at_end() && block.objects.empty() && open_arrays_ > 0) {
      throw Error("the JSON array is cut short at line {}", line_);
    }
    blocks_.put_back(rest);
  }
  return !block.objects.empty();
}

std::string_view JsonSplitter::split_lines(std::string_view text, std::vector<JsonText>& objects) {
  for (size_t end = 0; (end = text.find(line_end_)) != std::string_view::npos; ++line_) {
    if (const std::string_view line = trim(text.substr(0, end)); !line.empty())
      objects.push_back({line_, line, count_++});
    text.remove_prefix(end + 1);
  }
  return text;
}

std::string_view JsonSplitter::split_nested(std::string_view text, std::vector<JsonText>& objects) {
  while (!text.empty()) {
    std::optional<size_t> length = 1;
    if (std::string_view("[], \t\r\n").find(text.front()) == std::string_view::npos) {
      length = text.front() == '{' ? object_length(text) : stray_text_length(text);
      if (!length) break;
      objects.push_back({line_, text.substr(0, *length), count_++});
    }
    open_arrays_ += (text.front() == '[') - (text.front() == ']');
    line_ += std::ranges::count(text.substr(0, *length), line_end_);
    text.remove_prefix(*length);
  }
  return text;
}

std::vector<std::vector<std::string>> sample_json_keys(std::string_view head) {
  constexpr size_t kSamples = 25;
  std::vector<std::vector<std::string>> samples;
  const auto note_key = [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
    if (depth == 1 && event == nlohmann::json::parse_event_t::key) samples.back().push_back(parsed.get<std::string>());
    return depth == 0;
  };
  JsonSplitter splitter(head);
  try {
    for (JsonBlock block; splitter.next(block);) {
      for (const JsonText& object : block.objects) {
        if (samples.size() == kSamples) return samples;
        samples.emplace_back();
        std::ignore = nlohmann::json::parse(mended_json(object.text), note_key, /*allow_exceptions=*/false);
      }
    }
  } catch (const Error&) {
    return samples;  // a head may well end inside an array
  }
  return samples;
}

}  // namespace flakecast
