// nghttp2 keeps the protocol's state, and never holds a body: it leaves sending DATA frames to a
// callback, and parses received bytes where they lie.
#include "client/cpp/direct/http2_line.h"

#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <new>
#include <string>

#include "common/status.h"

namespace ocula {
namespace {

constexpr size_t kFrameHeaderBytes = 9;
constexpr uint32_t kMostFrameBytes = 4 << 20;
constexpr size_t kMostFields = 256;

absl::Status Check(ssize_t result) {
  if (result >= 0) return absl::OkStatus();
  return absl::UnavailableError(nghttp2_strerror(static_cast<int>(result)));
}

template <typename Object>
std::unique_ptr<Object, void (*)(Object*)> Make(int (*make)(Object**), void (*destroy)(Object*)) {
  Object* made = nullptr;
  if (make(&made) != 0) throw std::bad_alloc();
  return {made, destroy};
}

// Makes a member into one of nghttp2's callbacks, which get the session first and the object last.
template <auto kMember>
struct Callback;

template <typename Result, typename Object, typename... Arguments,
          Result (Object::*kMember)(Arguments...)>
struct Callback<kMember> {
  static Result Run(nghttp2_session* /*session*/, Arguments... arguments, void* object) {
    return (static_cast<Object*>(object)->*kMember)(arguments...);
  }
};

class Nghttp2Line final : public Http2Line {
 public:
  explicit Nghttp2Line(Socket socket) : socket_(std::move(socket)), session_(NewSession()) {
    // Nothing is read before there is room for it, so TCP's flow control is enough.
    constexpr auto kSettings = std::to_array<nghttp2_settings_entry>(
        {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
         {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, NGHTTP2_MAX_WINDOW_SIZE},
         {NGHTTP2_SETTINGS_MAX_FRAME_SIZE, kMostFrameBytes}});
    broken_.Update(Check(nghttp2_submit_settings(session_, 0, kSettings.data(), kSettings.size())));
    broken_.Update(
        Check(nghttp2_session_set_local_window_size(session_, 0, 0, NGHTTP2_MAX_WINDOW_SIZE)));
  }
  Nghttp2Line(const Nghttp2Line&) = delete;
  Nghttp2Line& operator=(const Nghttp2Line&) = delete;
  ~Nghttp2Line() override { nghttp2_session_del(session_); }

  bool IsFit() override {
    deadline_ = absl::InfinitePast();
    absl::Status heard = broken_;
    while (heard.ok()) heard = Receive();
    return broken_.ok() && absl::IsDeadlineExceeded(heard) &&
           nghttp2_session_check_request_allowed(session_) != 0;
  }

  void Start(const Metadata& headers, std::vector<wire::Piece> body, absl::Time deadline) override {
    deadline_ = deadline;
    body_.assign(std::make_move_iterator(body.begin()), std::make_move_iterator(body.end()));
    for (const wire::Piece& piece : body_) unsent_body_bytes_ += piece.bytes.size();
    const auto bytes_of = [](const std::string& text) {
      return static_cast<uint8_t*>(PartOf(text.data(), text.size()).iov_base);
    };
    std::vector<nghttp2_nv> fields;
    for (const auto& [key, value] : headers)
      fields.push_back({bytes_of(key), bytes_of(value), key.size(), value.size()});
    const nghttp2_data_provider provider{.read_callback = MeasureData};
    stream_ =
        nghttp2_submit_request(session_, nullptr, fields.data(), fields.size(), &provider, nullptr);
    broken_.Update(Check(stream_));
    is_awaited_ = true;
  }

  bool Read(std::span<std::byte> room) override {
    const auto count = std::min(std::ssize(room), std::ssize(early_));
    std::copy_n(early_.begin(), count, room.begin());
    early_.erase(early_.begin(), early_.begin() + count);
    room_ = room.subspan(count);
    const auto goes_on = [this] { return !room_.empty() && is_awaited_ && broken_.ok(); };
    while (goes_on()) {
      broken_.Update(Flush());
      if (goes_on()) broken_.Update(Receive());
    }
    return std::exchange(room_, {}).empty();
  }

  Response Finish() override {
    std::array<std::byte, 1024> rest{};
    while (Read(rest)) continue;
    if (is_awaited_) response_.broken = broken_;
    // The server has refused a request that is only partly sent.
    if (stream_ != 0 && broken_.ok()) {
      broken_.Update(Check(nghttp2_submit_rst_stream(session_, 0, stream_, NGHTTP2_CANCEL)));
      broken_.Update(Flush());
    }
    body_.clear();
    unsent_body_bytes_ = 0;
    return std::exchange(response_, {});
  }

 private:
  using Self = Nghttp2Line;

  nghttp2_session* NewSession() {
    const auto callbacks = Make(nghttp2_session_callbacks_new, nghttp2_session_callbacks_del);
    nghttp2_session_callbacks* const all = callbacks.get();
    nghttp2_session_callbacks_set_send_callback(all, Callback<&Self::QueueFrame>::Run);
    nghttp2_session_callbacks_set_send_data_callback(all, Callback<&Self::SendData>::Run);
    nghttp2_session_callbacks_set_data_source_read_length_callback(all, LongestData);
    nghttp2_session_callbacks_set_on_begin_frame_callback(all, Callback<&Self::OnFrameStart>::Run);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(all, Callback<&Self::OnData>::Run);
    nghttp2_session_callbacks_set_on_header_callback(all, Callback<&Self::OnField>::Run);
    nghttp2_session_callbacks_set_on_frame_recv_callback(all, Callback<&Self::OnFrameEnd>::Run);
    nghttp2_session_callbacks_set_on_stream_close_callback(all, Callback<&Self::OnClosed>::Run);
    const auto options = Make(nghttp2_option_new, nghttp2_option_del);
    // gRPC allows values that HTTP does not, such as a log id that ends in a space.
    nghttp2_option_set_no_http_messaging(options.get(), 1);
    nghttp2_session* session = nullptr;
    if (nghttp2_session_client_new2(&session, all, this, options.get()) != 0)
      throw std::bad_alloc();
    return session;
  }

  // Sends all that flow control allows.
  absl::Status Flush() {
    OCULA_RETURN_IF_ERROR(Check(nghttp2_session_send(session_)));
    if (nghttp2_session_want_read(session_) == 0 && is_awaited_)
      return absl::UnavailableError("the server broke the rules of HTTP/2");
    return queued_.empty() ? absl::OkStatus() : SendAfterQueued({});
  }

  absl::Status SendAfterQueued(std::vector<iovec> parts) {
    const std::string queued = std::exchange(queued_, {});
    parts.insert(parts.begin(), PartOf(queued.data(), queued.size()));
    return socket_.Send(parts, deadline_);
  }

  // The rest of a DATA frame goes to its place, and what follows it to a small buffer.
  absl::Status Receive() {
    std::array<std::byte, 512> buffer{};
    std::array parts{PartOf(room_.data(), std::min(room_.size(), data_due_)),
                     PartOf(buffer.data(), buffer.size())};
    OCULA_ASSIGN_OR_RETURN(size_t left, socket_.Receive(parts, deadline_));
    for (const auto& [bytes, size] : parts) {
      const size_t count = std::min(left, size);
      left -= count;
      if (count == 0) continue;
      OCULA_RETURN_IF_ERROR(
          Check(nghttp2_session_mem_recv(session_, static_cast<const uint8_t*>(bytes), count)));
    }
    return absl::OkStatus();
  }

  ssize_t QueueFrame(const uint8_t* bytes, size_t count, int /*flags*/) {
    queued_.append(reinterpret_cast<const char*>(bytes), count);
    return static_cast<ssize_t>(count);
  }

  static ssize_t LongestData(nghttp2_session* /*session*/, uint8_t /*type*/, int32_t /*stream*/,
                             int32_t /*connection_window*/, int32_t /*stream_window*/,
                             uint32_t most, void* /*line*/) {
    return std::min(most, kMostFrameBytes);
  }

  static ssize_t MeasureData(nghttp2_session* /*session*/, int32_t /*stream*/, uint8_t* /*buffer*/,
                             size_t most, uint32_t* flags, nghttp2_data_source* /*source*/,
                             void* line) {
    const size_t left = static_cast<const Self*>(line)->unsent_body_bytes_;
    *flags = NGHTTP2_DATA_FLAG_NO_COPY;
    if (left <= most) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(std::min(most, left));
  }

  int SendData(nghttp2_frame* /*frame*/, const uint8_t* header, size_t count,
               nghttp2_data_source* /*source*/) {
    unsent_body_bytes_ -= count;
    std::vector parts{PartOf(header, kFrameHeaderBytes)};
    for (auto piece = body_.begin(); count > 0; ++piece) {
      const size_t taken = std::min(count, piece->bytes.size());
      parts.push_back(PartOf(piece->bytes.data(), taken));
      piece->bytes = piece->bytes.subspan(taken);
      count -= taken;
    }
    broken_.Update(SendAfterQueued(std::move(parts)));
    while (!body_.empty() && body_.front().bytes.empty()) body_.pop_front();
    return broken_.ok() ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  int OnFrameStart(const nghttp2_frame_hd* frame) {
    const bool is_only_body = frame->type == NGHTTP2_DATA && frame->stream_id == stream_ &&
                              (frame->flags & NGHTTP2_FLAG_PADDED) == 0;
    data_due_ = is_only_body ? frame->length : 0;
    return 0;
  }

  int OnData(uint8_t /*flags*/, int32_t /*stream*/, const uint8_t* data, size_t size) {
    const std::span bytes = std::as_bytes(std::span(data, size));
    data_due_ -= std::min(data_due_, size);
    const auto count = std::min(std::ssize(room_), std::ssize(bytes));
    if (bytes.data() != room_.data()) std::copy_n(bytes.begin(), count, room_.begin());
    room_ = room_.subspan(count);
    early_.insert(early_.end(), bytes.begin() + count, bytes.end());
    return 0;
  }

  int OnField(const nghttp2_frame* /*frame*/, const uint8_t* key, size_t key_size,
              const uint8_t* value, size_t value_size, uint8_t /*flags*/) {
    if (response_.fields.size() == kMostFields) return NGHTTP2_ERR_CALLBACK_FAILURE;
    response_.fields.emplace_back(std::string(key, key + key_size),
                                  std::string(value, value + value_size));
    return 0;
  }

  int OnFrameEnd(const nghttp2_frame* frame) {
    const nghttp2_frame_hd& header = frame->hd;
    const bool may_end = header.type == NGHTTP2_HEADERS || header.type == NGHTTP2_DATA;
    if (may_end && header.stream_id == stream_ && (header.flags & NGHTTP2_FLAG_END_STREAM) != 0)
      is_awaited_ = false;
    return 0;
  }

  int OnClosed(int32_t /*stream*/, uint32_t code) {
    if (std::exchange(is_awaited_, false)) response_.reset = code;
    stream_ = 0;
    return 0;
  }

  const Socket socket_;
  nghttp2_session* const session_;
  absl::Status broken_;
  std::string queued_;  // Frames other than DATA.

  int32_t stream_ = 0;  // Or none is open.
  bool is_awaited_ = false;
  absl::Time deadline_;
  std::deque<wire::Piece> body_;
  size_t unsent_body_bytes_ = 0;

  Response response_;
  size_t data_due_ = 0;  // How many of the socket's next bytes are known to be the response's.
  std::span<std::byte> room_;     // What Read() has yet to fill.
  std::vector<std::byte> early_;  // What came in the buffer with no room for it.
};

}  // namespace

std::unique_ptr<Http2Line> Http2Line::Over(Socket socket) {
  return std::make_unique<Nghttp2Line>(std::move(socket));
}

}  // namespace ocula
