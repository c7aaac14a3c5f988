#pragma once

#include <atomic>
#include <flakecast/http.hpp>
#include <functional>

#include "json_fields.hpp"
#include "token.hpp"

namespace flakecast::github {

/// Nothing more can be fetched in this scan, from any repository: the quota, the token or the time has run out.
class Halt : public Error {
 public:
  using Error::Error;
};

/// One request failed for good.
class Refusal : public Error {
 public:
  Refusal(int status, std::string_view reason) : Error("{}", reason), status_(status) {}

  /// 0 if no answer came.
  int status() const { return status_; }
  /// True if the same request may succeed in a later scan.
  bool may_pass() const { return HttpResponse{.status = status_}.transient(); }

 private:
  int status_;
};

struct Page {
  bool unchanged = false;  ///< since the ETag that was given
  Json body{};
  std::string etag{};
  std::string next{};  ///< the path of the next page; empty on the last
};

/// GitHub's REST API, with retries and both rate limits. Paths are relative to the API's address, so the token goes
/// nowhere else. Safe to use from any thread. Every request may throw Halt or Refusal.
class Api {
 public:
  /// Those that say where the API is, and how to get a token.
  static std::vector<Option> access_options();

  Api(const Options& options, const Host& host);

  const std::string& address() const { return address_; }
  Page page(const std::string& path, const std::string& etag = {});
  /// The items of every page: those under `key`, or the pages themselves if that is empty.
  Json list(std::string path, const std::string& key);
  std::string download(const std::string& path, size_t limit);

  /// Tried again only where GitHub surely did not act on it. Returns the answer, which may be empty.
  Json write(const std::string& method, const std::string& path, const Json& body);

  /// Calls `work` with 0 to `count` on a few threads. After an exception none is begun, and it is thrown here.
  void in_parallel(size_t count, const std::function<void(size_t)>& work) const;

  /// What to add to the reason for a refusal, starting with "; ". Empty if the token is not in doubt.
  std::string token_advice(int status);

  /// "4,870 requests left", or empty if GitHub has not said.
  std::string quota() const;

 private:
  HttpRequest request_for(const std::string& path, size_t limit) const;
  HttpResponse send(HttpRequest request);
  HttpResponse send_once(const HttpRequest& request);
  /// How long a rate limit asks to wait; nothing if the response is no such refusal.
  static std::optional<Time> limit_wait(const HttpResponse& response, int times_limited);
  /// Holds back the requests of every thread.
  void pause_for(Time wait);
  void wait_for_turn() const;
  std::string path_of_next(const HttpResponse& response) const;

  const Host& host_;
  std::string address_;
  Token token_;
  size_t parallel_;
  Time longest_wait_;
  std::atomic<Time> paused_until_ = 0;
  std::atomic<int64_t> remaining_ = -1;
  std::mutex mutex_;
  std::vector<HttpClient> idle_clients_;
};

}  // namespace flakecast::github
