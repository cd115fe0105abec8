#include "tests/fuzz/answer_target.h"

#include <sys/socket.h>

#include <array>
#include <stdexcept>

#include "absl/time/clock.h"
#include "client/cpp/direct/grpc_over_line.h"
#include "common/status.h"
#include "ocula/v1/morphology.pb.h"
#include "tests/support/http2_frames.h"

namespace ocula::test::http2 {
namespace {

std::vector<std::string> Seeds() {
  const std::string settings = Frame(kSettings, 0, 0, "");
  const std::string body = Head(203) + Chunk("abc") + Chunk(std::string(200, 'd'));
  const std::string padded = BigEndian(2, 1) + body.substr(0, 9) + BigEndian(0, 2);
  return {settings + Answer(body),
          settings + Opening() + Frame(kData, kPadded, 1, padded) + Frame(kPing, 0, 0, "12345678") +
              Frame(kGoAway, 0, 0, BigEndian(1) + BigEndian(0)) +
              Frame(kData, 0, 1, body.substr(9)) +
              Fields({{"grpc-status", "0"}, {"grpc-message", "caf%C3%a9"}}, kEndStream)};
}

absl::Status Hear(absl::string_view script) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw std::runtime_error("there is no socket to be had");
  const auto line = Http2Line::Over(Socket(FileDescriptor(ends[0])));
  const FileDescriptor server(ends[1]);
  send(server.get(), script.data(), script.size(), MSG_DONTWAIT);
  shutdown(server.get(), SHUT_WR);

  const Outgoing call{.method = "/Erode",
                      .reply_prototype = &v1::MorphologyResponse::default_instance(),
                      .deadline = absl::Now() + absl::Minutes(1)};
  const std::optional<Ending> ending = CallOver(*line, "localhost", call);
  if (absl::Now() >= call.deadline) throw std::logic_error("a call must end with its connection");
  if (!ending) return Invalid("it was not begun");
  if (!ending->reply.ok()) return Invalid(ending->reply.status().message());
  const wire::ParcelOf<v1::MorphologyResponse> reply(*ending->reply);
  OCULA_ASSIGN_OR_RETURN(const Tensor image, reply.View(reply->image(), "image"));
  // So that a sanitizer sees every byte read.
  if (std::ssize(image.ToBytes()) != image.spec().bytes())
    throw std::logic_error("an image must be whole");
  return absl::OkStatus();
}

}  // namespace
}  // namespace ocula::test::http2

ocula::fuzz::FileTarget ocula::fuzz::AnswerTarget() {
  return {"http2", test::http2::Seeds, test::http2::Hear};
}
