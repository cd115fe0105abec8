// gRPC over a line, against a server that follows a script.
#include "client/cpp/direct/http2_line.h"

#include <sys/socket.h>

#include <thread>

#include "absl/time/clock.h"
#include "client/cpp/direct/grpc_over_line.h"
#include "common/status.h"
#include "ocula/v1/morphology.pb.h"
#include "tests/support/http2_frames.h"
#include "tests/support/support.h"

namespace ocula::test::http2 {
namespace {

using enum absl::StatusCode;
using Reply = wire::ParcelOf<v1::MorphologyResponse>;

// A whole answer, cut into chunks and frames of any size, among pings and with padding.
std::string Scattered(const std::string& data, Random& random) {
  std::string body = Head(static_cast<int>(data.size())), frames = Opening();
  for (size_t at = 0, count = 0; at < data.size(); at += count)
    body += Chunk(data.substr(at, count = random.Pick({1, 127, 128, 5000, 40'000})));
  for (size_t at = 0, count = 0; at < body.size(); at += count) {
    const std::string part = body.substr(at, count = random.Pick({0, 1, 3, 500, 16'000}));
    frames += random.OneIn(4) ? Frame(kData, kPadded, 1, "\3" + part + std::string(3, 0))
                              : Frame(kData, 0, 1, part);
    if (random.OneIn(8)) frames += Frame(kPing, 0, 0, "12345678");
  }
  return frames + Closing("0");
}

class ScriptedServer {
 public:
  ScriptedServer() {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    line_ = Http2Line::Over(Socket(FileDescriptor(ends[0])));
    socket_ = FileDescriptor(ends[1]);
    Say(Frame(kSettings, 0, 0, ""));
  }
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer() { shutdown(socket_.get(), SHUT_RDWR); }

  Http2Line& line() const { return *line_; }

  void Say(absl::string_view bytes) const {
    send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  void FallSilent() const { shutdown(socket_.get(), SHUT_WR); }

  // Makes a call, which is answered with `script` in writes of `step` bytes.
  std::optional<Ending> Call(const std::string& script, size_t step = 1 << 20) {
    speaker_ = {};
    if (!listener_.joinable()) listener_ = std::jthread([this] { Listen(); });
    speaker_ = std::jthread([this, script, step] {
      for (size_t at = 0; at < script.size(); at += step) Say(script.substr(at, step));
      if (closes) FallSilent();
    });
    const std::string request(request_bytes, 'r');
    return CallOver(*line_, "localhost",
                    {.method = "/Erode",
                     .request = {{std::as_bytes(std::span(request))}},
                     .request_bytes = request.size(),
                     .reply_prototype = &v1::MorphologyResponse::default_instance(),
                     .deadline = absl::Now() + timeout});
  }

  Ending Hear(const std::string& script, size_t step = 1 << 20) {
    return Call(script, step).value_or(Ending{absl::AbortedError("it was not begun")});
  }

  size_t request_bytes = 10;
  bool closes = false;
  absl::Duration timeout = absl::Minutes(1);

 private:
  void Listen() const {
    std::array<char, 4096> ignored{};
    while (recv(socket_.get(), ignored.data(), ignored.size(), 0) > 0) continue;
  }

  std::unique_ptr<Http2Line> line_;
  FileDescriptor socket_;
  std::jthread listener_;
  std::jthread speaker_;
};

std::string DataOf(const Ending& ending) {
  const Reply reply(Must(ending.reply));
  return Must(reply.View(reply->image(), "image")).ToBytes();
}

absl::Status StatusAfter(const std::string& script) {
  return ScriptedServer().Hear(script).reply.status();
}

TEST(Http2Line, PutsAReplyTogetherHoweverItIsCut) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const std::string data =
        random.Image(ElementType::kUint8, {random.Between(1, 60'000)}).ToBytes();
    ScriptedServer server;
    const std::string script = Scattered(data, random);
    ASSERT_EQ(DataOf(server.Hear(script, random.Pick({7, 513, 9000, 1 << 20}))), data) << round;
  }
}

TEST(Http2Line, EndsWhateverTheServerSends) {
  Random random(2);
  int failures = 0;
  for (int round = 0; round < 400; ++round) {
    std::string script = Scattered(std::string(random.Between(1, 300), 'd'), random);
    char& damaged = script[random.Between(0, static_cast<int>(script.size()) - 1)];
    damaged = static_cast<char>(damaged ^ (1 << random.Between(0, 7)));
    ScriptedServer server;
    server.closes = true;
    const absl::Status status = server.Hear(script).reply.status();
    ASSERT_FALSE(absl::IsDeadlineExceeded(status)) << round;
    failures += status.ok() ? 0 : 1;
  }
  EXPECT_GT(failures, 50);
}

TEST(Http2Line, ChunksMustFillTheirTensor) {
  const std::string head = Head(4);
  for (const std::string& body :
       {std::string(), head.substr(0, 7), head + Chunk("abc"), head + Chunk("abcde"),
        head + Chunk("abcd") + Chunk("e"), head + Chunk("abcd").substr(0, 9),
        head + Message("") + Chunk("abcd"), head + Message("\x08\4abcd"),
        head + Message(Chunk("abcd").substr(5) + "e"), head + "\1" + Chunk("abcd").substr(1),
        head + Message(Chunk("a").substr(5, 1) + std::string(9, '\xff')), Message("\xff")}) {
    EXPECT_TRUE(Fails(StatusAfter(Answer(body)), kInternal, "the reply is malformed"));
  }
}

TEST(Http2Line, AStatusSaysMoreThanAReplyThatBreaksOff) {
  const Metadata trailers = {
      {"grpc-status", "14"}, {"grpc-message", "100%25 caf%C3%a9 %z %4"}, {"x-request-id", " a "}};
  const Ending ending =
      ScriptedServer().Hear(Opening() + Frame(kData, 0, 1, Head(4)) + Fields(trailers, kEndStream));
  EXPECT_EQ(ending.reply.status(), absl::UnavailableError("100% café %z %4"));
  EXPECT_EQ(Lookup(ending.trailers, "x-request-id"), " a ");
}

TEST(Http2Line, ReadsAProxysErrorsAsGrpcDoes) {
  const auto page = [](const char* status) {
    return Fields({{":status", status}}) + Frame(kData, kEndStream, 1, std::string(9000, '<'));
  };
  EXPECT_TRUE(Fails(StatusAfter(page("502")), kUnavailable, "502"));
  EXPECT_TRUE(Fails(StatusAfter(page("404")), kUnimplemented, "404"));
  EXPECT_TRUE(Fails(StatusAfter(page("200")), kUnknown, "200"));
  EXPECT_TRUE(Fails(StatusAfter(Frame(kReset, 0, 1, BigEndian(2))), kInternal, "RST_STREAM"));
  EXPECT_TRUE(Fails(StatusAfter(Frame(kReset, 0, 1, BigEndian(8))), kCancelled, "RST_STREAM"));
  EXPECT_TRUE(Fails(StatusAfter("HTTP/1.1 400 Bad Request\r\n\r\n"), kUnavailable, "HTTP/2"));
}

TEST(Http2Line, SaysWhenTheServerNeverBeganOnACall) {
  EXPECT_FALSE(ScriptedServer().Call(Frame(kReset, 0, 1, BigEndian(7))));
  EXPECT_FALSE(ScriptedServer().Call(Frame(kGoAway, 0, 0, BigEndian(0, 8))));
}

TEST(Http2Line, IsFitAfterARequestIsRefusedHalfSent) {
  ScriptedServer server;
  server.request_bytes = 100'000;  // More than the first window.
  EXPECT_EQ(server.Hear(Closing("8")).reply.status().code(), kResourceExhausted);
  ASSERT_TRUE(server.line().IsFit());
  EXPECT_EQ(DataOf(server.Hear(Answer(Head(2) + Chunk("ab"), 3))), "ab");
}

TEST(Http2Line, IsUnfitOnceTheServerLeavesOrIsLate) {
  ScriptedServer leaving, gone, late, broken;
  const std::string goodbye = Frame(kGoAway, 0, 0, BigEndian(1) + BigEndian(0));
  EXPECT_EQ(DataOf(leaving.Hear(goodbye + Answer(Head(1) + Chunk("a")))), "a");
  EXPECT_TRUE(gone.line().IsFit());
  gone.FallSilent();
  late.timeout = absl::Milliseconds(20);
  EXPECT_EQ(late.Hear(Opening()).reply.status().code(), kDeadlineExceeded);
  broken.closes = true;
  EXPECT_TRUE(Fails(broken.Hear(Opening()).reply.status(), kUnavailable, "closed"));
  for (const ScriptedServer* each : {&leaving, &gone, &late, &broken})
    EXPECT_FALSE(each->line().IsFit());
}

TEST(Peer, IsOnlyEverANumberOrAPath) {
  for (const char* text : {"ipv4:127.0.0.1:80", "ipv6:[::1]:80", "unix:a"})
    EXPECT_TRUE(Peer::Parse(text)) << text;
  for (const char* text : {"", "ipv4:localhost:80", "ipv4:127.0.0.1", "dns:///a:80"})
    EXPECT_FALSE(Peer::Parse(text)) << text;
}

}  // namespace
}  // namespace ocula::test::http2
