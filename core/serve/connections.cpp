#include "serve/connections.hpp"

#include <httplib.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <flakecast/error.hpp>
#include <semaphore>

namespace flakecast::serve {
namespace {

using Clock = std::chrono::steady_clock;
using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

constexpr ptrdiff_t kMostConnections = 512;
constexpr size_t kLargestHead = 64 << 10;
/// For the request's line and headers; and for the body and the answer, beyond what their size takes at the least rate.
constexpr std::chrono::seconds kPatience(10);
constexpr int64_t kLeastBytesASecond = 10'000;

TlsContext tls_context(const config::Serving& serving) {
  TlsContext context(nullptr, SSL_CTX_free);
  if (serving.certificate.empty()) return context;
  context.reset(SSL_CTX_new(TLS_server_method()));
  const auto check = [](int status, const std::filesystem::path& file, const char* what) {
    if (status == 1) return;
    const unsigned long code = ERR_get_error();
    const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    throw Error("{}: it cannot be used as the {} for TLS: {}", file.string(), what, reason ? reason : "it is not PEM");
  };
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });  // nobody is there to ask
  check(SSL_CTX_use_certificate_chain_file(context.get(), serving.certificate.c_str()), serving.certificate,
        "certificate");
  check(SSL_CTX_use_PrivateKey_file(context.get(), serving.private_key.c_str(), SSL_FILETYPE_PEM), serving.private_key,
        "key");
  check(SSL_CTX_check_private_key(context.get()), serving.private_key, "key");
  return context;
}

/// One request and its answer.
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(int socket, SSL_CTX* tls, const std::atomic<socket_t>& listener)
      : socket_(socket), listener_(listener), bio_(BIO_new_socket(socket, BIO_CLOSE), BIO_free_all) {
    BIO_socket_nbio(socket, 1);
    if (tls) bio_.reset(BIO_push(BIO_new_ssl(tls, 0), bio_.release()));
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  socket_t socket() const override { return socket_; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

  ssize_t read(char* buffer, size_t size) override {
    if (Clock::now() > deadline_ || (!has_head_ && head_bytes_ > kLargestHead)) return -1;
    const ssize_t count = transfer([&] { return BIO_read(bio_.get(), buffer, static_cast<int>(size)); });
    if (has_head_) {
      allow_for(count);
      // The lines between a body's chunks are read like headers, a byte at a time.
      head_bytes_ = size == 1 ? head_bytes_ + 1 : 0;
      return head_bytes_ > kLargestHead ? -1 : count;
    }
    for (const char c : std::string_view(buffer, std::max<ssize_t>(count, 0)))
      last_four_ = last_four_ << 8 | static_cast<uint8_t>(c);
    ++head_bytes_;
    has_head_ = last_four_ == 0x0d0a0d0a;
    if (has_head_) deadline_ = Clock::now() + kPatience;
    return count;
  }

  ssize_t write(const char* text, size_t size) override {
    deadline_ = std::max(deadline_, Clock::now() + kPatience);
    const int most = static_cast<int>(std::min<size_t>(size, 1 << 16));
    return transfer([&] { return BIO_write(bio_.get(), text, most); });
  }

 private:
  void allow_for(ssize_t bytes) {
    deadline_ =
        std::min(deadline_ + std::chrono::microseconds(std::max<ssize_t>(bytes, 0) * 1'000'000 / kLeastBytesASecond),
                 Clock::now() + kPatience);
  }

  template <class Step>
  ssize_t transfer(Step step) {
    constexpr int kStepMs = 100;
    while (true) {
      const int count = step();
      if (count > 0 || !BIO_should_retry(bio_.get())) return count;
      pollfd wanted{socket_, static_cast<short>(BIO_should_read(bio_.get()) ? POLLIN : POLLOUT), 0};
      if (poll(&wanted, 1, kStepMs) < 1 && listener_ == INVALID_SOCKET) return -1;
      if (Clock::now() > deadline_) return -1;
    }
  }

  int socket_;
  const std::atomic<socket_t>& listener_;
  std::unique_ptr<BIO, decltype(&BIO_free_all)> bio_;
  Clock::time_point deadline_ = Clock::now() + kPatience;
  bool has_head_ = false;
  size_t head_bytes_ = 0;
  uint32_t last_four_ = 0;
};

/// With a pool, a few slow clients would take every thread.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> work) override {
    places_->acquire();
    std::thread([places = places_, work = std::move(work)] {
      work();
      places->release();
    }).detach();
  }

  void shutdown() override {
    for (ptrdiff_t place = 0; place < kMostConnections; ++place) {
      while (!places_->try_acquire_for(std::chrono::milliseconds(10))) {
      }
    }
  }

 private:
  std::shared_ptr<std::counting_semaphore<>> places_ = std::make_shared<std::counting_semaphore<>>(kMostConnections);
};

class LimitedServer final : public httplib::Server {
 public:
  explicit LimitedServer(TlsContext tls) : tls_(std::move(tls)) {
    new_task_queue = [] { return std::make_unique<ThreadForEach>().release(); };
  }

 private:
  /// One request only, so that an unread body is never taken for the next.
  bool process_and_close_socket(socket_t socket) override {
    LimitedStream stream(socket, tls_.get(), svr_sock_);
    bool closed = false;
    return process_request(stream, true, closed, nullptr);
  }

  TlsContext tls_;
};

}  // namespace

std::unique_ptr<httplib::Server> make_http_server(const config::Serving& serving) {
  return std::make_unique<LimitedServer>(tls_context(serving));
}

}  // namespace flakecast::serve
