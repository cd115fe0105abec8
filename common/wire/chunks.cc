#include "common/wire/chunks.h"

#include <algorithm>
#include <limits>

#include "common/bulk_copy.h"
#include "common/status.h"

namespace ocula::wire {
namespace {

constexpr size_t kChunkBytes = 1 << 20;
// A chunk is a Tensor that has only `data`.
constexpr uint32_t kChunkTag = v1::Tensor::kDataFieldNumber << 3 | 2;

void AppendChunks(const Tensor& tensor, std::vector<Rope>& messages) {
  const Tensor packed = tensor.is_packed() && tensor.owner() != nullptr ? tensor : tensor.Clone();
  for (std::span rest(packed.row(0), packed.spec().bytes()); !rest.empty();) {
    const size_t count = std::min(kChunkBytes, rest.size());
    Rope& chunk = messages.emplace_back();
    chunk.AppendVarint(kChunkTag);
    chunk.AppendVarint(count);
    chunk.Append({rest.first(count), packed.owner()});
    rest = rest.subspan(count);
  }
}

// Of a chunk's bytes, or 0 if it is no chunk or has too many.
size_t ReadCount(google::protobuf::io::CodedInputStream& chunk, size_t most) {
  uint32_t count = 0;
  return chunk.ReadTag() == kChunkTag && chunk.ReadVarint32(&count) && count <= most ? count : 0;
}

// The count of bytes that `copy` will put at the start of `room`, or 0 if it is no such chunk.
size_t ReadChunk(google::protobuf::io::ZeroCopyInputStream& message, std::span<std::byte> room,
                 BulkCopy& copy) {
  google::protobuf::io::CodedInputStream chunk(&message);
  const size_t count = ReadCount(chunk, room.size());
  return Gather(chunk, room.first(count), copy) ? count : 0;
}

bool Fill(std::span<std::byte> room, NextMessage next) {
  while (!room.empty()) {
    const auto message = next();
    BulkCopy copy;
    const size_t count = message != nullptr ? ReadChunk(*message, room, copy) : 0;
    if (count == 0) return false;
    copy.Run();
    room = room.subspan(count);
  }
  return true;
}

}  // namespace

std::vector<Rope> SerializeInChunks(const ZeroCopyMessage& reply) {
  std::vector<Rope> messages(1);
  const ZeroCopyMessage head = reply.Fork();
  int place = 0;
  for (v1::Tensor* field : TensorsOf(head.message())) {
    if (!field->has_data() || std::cmp_less_equal(BytesOf(*field), kChunkBytes)) continue;
    AppendChunks(head.Detach(*field), messages);
    field->set_chunked(place++);
  }
  messages.front() = head.Serialize();
  return messages;
}

absl::Status AttachChunks(const ZeroCopyMessage& reply, NextMessage next) {
  std::vector<v1::Tensor*> fields = TensorsOf(reply.message());
  std::erase_if(fields, std::not_fn(&v1::Tensor::has_chunked));
  std::ranges::sort(fields, {}, &v1::Tensor::chunked);
  for (v1::Tensor* field : fields) {
    OCULA_ASSIGN_OR_RETURN(TensorSpec spec, ReadSpec(*field));
    if (spec.bytes() > std::numeric_limits<int32_t>::max()) {
      return Invalid("a tensor of ", spec.ToString(), " is larger than any reply");
    }
    auto [bytes, owner] = AllocateBytes(spec.bytes());
    if (!Fill(bytes, next)) return Invalid("the chunks of ", spec.ToString(), " do not fill it");
    reply.Attach(Tensor::View(std::move(spec), bytes, 0, std::move(owner)), *field);
  }
  return absl::OkStatus();
}

}  // namespace ocula::wire
