#include "email/headers.hpp"

#include <fmt/chrono.h>
#include <openssl/evp.h>
#include <re2/re2.h>

#include <array>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

namespace flakecast::sinks {
namespace {

constexpr size_t kLongestSubject = 250;
/// As base64 in an encoded word, this fits a line of 76 characters after "Subject: ".
constexpr size_t kBytesInWord = 39;

/// RFC 2047 words, one a line, split between characters.
std::string encoded_words(std::string_view text) {
  std::string words;
  while (!text.empty()) {
    size_t size = std::min(text.size(), kBytesInWord);
    while (size > 1 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
    std::array<char, kBytesInWord / 3 * 4 + 1> base64{};
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                    reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(size));
    words += fmt::format("{}=?UTF-8?B?{}?=", words.empty() ? "" : "\r\n ", base64.data());
    text.remove_prefix(size);
  }
  return words;
}

}  // namespace

Mailbox parse_mailbox(std::string_view text) {
  std::string name;
  std::string address;
  if (!RE2::FullMatch(std::string(trim(text)), R"re("?([^<>"\pC]*?)"? *<(.*)>)re", &name, &address))
    address = trim(text);
  if (!RE2::FullMatch(address, R"([\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9.-]+)")) {
    throw Error(R"("{}" is no email address)", printable(text));
  }
  if (name.empty()) return {address, address};
  return {address, fmt::format("{} <{}>", RE2::FullMatch(name, R"([\w -]+)") ? name : encoded_words(name), address)};
}

std::string subject_header(std::string_view subject) {
  const std::string line = shorten(printable(subject), kLongestSubject);
  // Text that looks like an encoded word would be decoded by the reader, so it is encoded too.
  const bool plain = RE2::FullMatch(line, "[ -~]*") && line.find("=?") == std::string::npos;
  return "Subject: " + (plain ? line : encoded_words(line));
}

std::string date_header() {
  return fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} +0000", fmt::gmtime(std::time(nullptr)));
}

std::string message_id(std::string_view alert_id, const Mailbox& from) {
  const bool plain = RE2::FullMatch(std::string(alert_id), R"([\w-]{1,64})");
  return fmt::format("<flakecast.{}{}>", plain ? std::string(alert_id) : stable_hash(alert_id),
                     from.address.substr(from.address.find('@')));
}

}  // namespace flakecast::sinks
