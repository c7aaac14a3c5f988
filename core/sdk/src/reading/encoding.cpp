#include <iconv.h>
#include <re2/re2.h>
#include <utf8.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <flakecast/encoding.hpp>
#include <flakecast/error.hpp>
#include <memory>

namespace flakecast {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string name;  ///< for iconv; empty for UTF-8
  size_t mark = 0;   ///< the length of the byte order mark
  size_t unit = 1;   ///< the bytes to skip at an error
};

Encoding encoding_of(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) return {"", 3};
  if (head.starts_with("\xff\xfe\0\0"sv)) return {"UTF-32LE", 4, 4};
  if (head.starts_with("\0\0\xfe\xff"sv)) return {"UTF-32BE", 4, 4};
  if (head.starts_with("\xff\xfe")) return {"UTF-16LE", 2, 2};
  if (head.starts_with("\xfe\xff")) return {"UTF-16BE", 2, 2};
  if (head.starts_with("<\0?\0"sv)) return {"UTF-16LE", 0, 2};
  if (head.starts_with("\0<\0?"sv)) return {"UTF-16BE", 0, 2};
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  static const RE2 declaration(R"(^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["'])", RE2::Latin1);
  static const RE2 unicode("(?i)utf-?(8|16|32).*|(us-)?ascii");
  std::string declared;
  return RE2::PartialMatch(head.substr(0, 256), declaration, &declared) && !RE2::FullMatch(declared, unicode)
             ? Encoding{declared}
             : Encoding{};
}

/// Much faster than decoding, and nearly all of a large history is ASCII.
bool has_only_ascii(std::string_view text) {
  uint64_t bits = 0;
  for (std::array<uint64_t, 4> words{}; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    bits |= words[0] | words[1] | words[2] | words[3];
  }
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080808080808080) == 0;
}

class Decoder {
 public:
  Decoder(ReadBytes file, Encoding encoding, std::function<void()> on_replacement)
      : file_(std::move(file)), encoding_(std::move(encoding)), on_replacement_(std::move(on_replacement)) {}

  size_t read(char* buffer, size_t capacity) {
    while (position_ == text_.size()) {
      const size_t count = file_(buffer, capacity);
      if (encoding_.name.empty() && pending_.empty() && !encoding_.mark && has_only_ascii({buffer, count}))
        return count;
      pending_.append(buffer, count);
      const size_t mark = std::min(encoding_.mark, pending_.size());
      pending_.erase(0, mark);
      encoding_.mark -= mark;
      position_ = 0;
      text_ = encoding_.name.empty() ? take_utf8(count == 0) : take_converted(count == 0);
      if (count == 0) break;
    }
    const size_t count = text_.copy(buffer, capacity, position_);
    position_ += count;
    return count;
  }

 private:
  /// Leaves the last character for later, since it may be cut.
  std::string take_utf8(bool at_end) {
    constexpr size_t kLongestCharacter = 4;
    size_t end = pending_.size();
    for (size_t back = 1; !at_end && back <= std::min(pending_.size(), kLongestCharacter); ++back) {
      if ((pending_[pending_.size() - back] & 0xc0) == 0xc0) end = std::min(end, pending_.size() - back);
    }
    std::string text = pending_.substr(0, end);
    pending_.erase(0, end);
    if (is_valid_utf8(text)) return text;
    if (on_replacement_) on_replacement_();
    return valid_utf8(std::move(text));
  }

  std::string take_converted(bool at_end) {
    if (!converter_) {
      iconv_t opened = iconv_open("UTF-8", encoding_.name.c_str());
      if (reinterpret_cast<intptr_t>(opened) == -1) throw Error("its encoding, {}, is unknown", encoding_.name);
      converter_.reset(opened);
    }
    constexpr std::string_view kReplacement = "\uFFFD";
    std::string text(4 * pending_.size(), '\0');
    char* in = pending_.data();
    char* out = text.data();
    size_t in_left = pending_.size();
    size_t out_left = text.size();
    while (iconv(converter_.get(), &in, &in_left, &out, &out_left) == static_cast<size_t>(-1) &&
           (errno == EILSEQ || (errno == EINVAL && at_end)) && out_left >= kReplacement.size()) {
      const size_t skipped = std::min(encoding_.unit, in_left);
      in += skipped;
      in_left -= skipped;
      out += kReplacement.copy(out, out_left);
      out_left -= kReplacement.size();
      if (on_replacement_) on_replacement_();
    }
    pending_.erase(0, pending_.size() - in_left);
    text.resize(text.size() - out_left);
    return text;
  }

  ReadBytes file_;
  Encoding encoding_;
  std::function<void()> on_replacement_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string pending_;  ///< read, and not yet decoded
  std::string text_;     ///< decoded, and handed out up to `position_`
  size_t position_ = 0;
};

}  // namespace

bool is_valid_utf8(std::string_view text) { return has_only_ascii(text) || utf8::is_valid(text); }

std::string valid_utf8(std::string text) {
  if (is_valid_utf8(text)) return text;
  // The library throws if the text ends inside a character.
  text = utf8::replace_invalid(text + ' ');
  text.pop_back();
  return text;
}

ReadBytes read_as_utf8(ReadBytes file, std::string_view head, std::function<void()> on_replacement) {
  return std::bind_front(&Decoder::read,
                         std::make_shared<Decoder>(std::move(file), encoding_of(head), std::move(on_replacement)));
}

std::string to_utf8(std::string_view file) {
  const ReadBytes read = read_as_utf8(
      [rest = file](char* buffer, size_t capacity) mutable {
        const size_t count = rest.copy(buffer, capacity);
        rest.remove_prefix(count);
        return count;
      },
      file);
  std::string text;
  std::string block(64 << 10, '\0');
  while (const size_t count = read(block.data(), block.size())) text.append(block, 0, count);
  return text;
}

}  // namespace flakecast
