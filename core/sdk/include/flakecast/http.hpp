// An HTTP client for plugins. Link flakecast::sdk_http to use it.
#pragma once

#include <flakecast/plugin.hpp>
#include <map>
#include <optional>

namespace flakecast {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string url{};  ///< http or https
  HttpHeaders headers{};
  std::string body{};
  int64_t timeout_s = 30;               ///< for the whole exchange; the host's deadline may end it sooner
  size_t max_response_bytes = 8 << 20;  ///< after unpacking
  /// Authorization and Cookie go to no other host or port, and https never gives way to http.
  bool follow_redirects = false;
};

struct HttpResponse {
  int status = 0;
  HttpHeaders headers{};  ///< of the last response; names in lower case, repeated values joined by ", "
  std::string body{};

  bool ok() const { return status >= 200 && status < 300; }
  /// True if the status says that the same request may succeed later.
  bool transient() const { return status == 408 || status == 425 || status == 429 || status >= 500; }
  /// Empty if there is none.
  std::string header(std::string_view name) const;
  /// What Retry-After asks for, as seconds or as a date; 0 if it is absent or unreadable.
  uint32_t retry_after_s() const;
  /// The address that the Link header gives for the next page; nothing on the last.
  std::optional<std::string> next_page() const;
};

/// No response came. The message holds no part of the URL, which is often a secret.
class HttpError : public Error {
 public:
  HttpError(std::string_view reason, bool transient) : Error("{}", reason), transient_(transient) {}

  /// True if the same request may succeed later.
  bool transient() const { return transient_; }

 private:
  bool transient_;
};

/// Keeps its connections open between requests. One thread at a time: give each thread its own.
/// It obeys the usual proxy variables, and trusts the file in SSL_CERT_FILE if that is set.
class HttpClient {
 public:
  HttpClient();

  /// Returns the response, whatever its status. Throws HttpError if none came, or within about a second of the host
  /// being cancelled.
  HttpResponse send(const HttpRequest& request, const Host& host);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

/// True for a well-formed http or https URL.
bool is_http_url(const std::string& url);
/// Throws HttpError, naming the header but not its value, if one cannot be sent as it is.
void check_headers(const HttpHeaders& headers);
/// Percent-encodes one path segment or query value.
std::string url_encode(std::string_view text);

}  // namespace flakecast
