#include "tests/support/http2_frames.h"

#include "absl/strings/str_cat.h"
#include "ocula/v1/morphology.pb.h"

namespace ocula::test::http2 {

std::string BigEndian(size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string Frame(FrameType type, int flags, int stream, const std::string& payload) {
  return BigEndian(payload.size(), 3) + BigEndian(type, 1) + BigEndian(flags, 1) +
         BigEndian(stream) + payload;
}

std::string Fields(const Metadata& fields, int flags, int stream) {
  std::string block;
  for (const auto& [key, value] : fields)
    absl::StrAppend(&block, BigEndian(key.size(), 2), key, BigEndian(value.size(), 1), value);
  return Frame(kHeaders, flags | kEndHeaders, stream, block);
}

std::string Opening(int stream) { return Fields({{":status", "200"}}, 0, stream); }

std::string Closing(const std::string& code, int stream) {
  return Fields({{"grpc-status", code}}, kEndStream, stream);
}

std::string Message(const std::string& bytes) { return BigEndian(bytes.size(), 5) + bytes; }

std::string Head(int bytes) {
  v1::MorphologyResponse head;
  head.mutable_image()->set_element_type(v1::ELEMENT_TYPE_UINT8);
  head.mutable_image()->add_shape(bytes);
  head.mutable_image()->set_chunked(0);
  return Message(head.SerializeAsString());
}

std::string Chunk(const std::string& data) {
  v1::Tensor chunk;
  chunk.set_data(data);
  return Message(chunk.SerializeAsString());
}

std::string Answer(const std::string& body, int stream) {
  return Opening(stream) + Frame(kData, 0, stream, body) + Closing("0", stream);
}

}  // namespace ocula::test::http2
