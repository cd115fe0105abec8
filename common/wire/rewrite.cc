#include "common/wire/rewrite.h"

#include <array>
#include <optional>

#include "ocula/v1/tensor.pb.h"

namespace ocula::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

enum class WireType : uint8_t { kVarint, kFixed64, kDelimited, kStartGroup, kEndGroup, kFixed32 };

// A coded stream takes tags and lengths of ten bytes, but the generated parser stops at five.
std::optional<uint64_t> ReadShortVarint(CodedInputStream& input) {
  const int start = input.CurrentPosition();
  uint64_t value = 0;
  if (!input.ReadVarint64(&value) || input.CurrentPosition() - start > 5) return std::nullopt;
  return value;
}

bool Copy(CodedInputStream& input, int count, Rope& output) {
  return input.ReadRaw(output.AppendRoom(count), count);
}

bool HoldsTensorBytes(const FieldDescriptor& field) {
  return field.containing_type() == v1::Tensor::descriptor() &&
         (field.number() == v1::Tensor::kDataFieldNumber ||
          field.number() == v1::Tensor::kEncodedFieldNumber);
}

// `field` is null if it is unknown. The protocol has no recursive message, which bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
bool RewriteDelimited(CodedInputStream& input, const FieldDescriptor* field, Replacer replace,
                      Rope& output) {
  const std::optional<uint64_t> length = ReadShortVarint(input);
  if (!length || std::cmp_greater(*length, input.BytesUntilLimit())) return false;
  const auto count = static_cast<int>(*length);
  if (field == nullptr || (field->message_type() == nullptr && !HoldsTensorBytes(*field))) {
    output.AppendVarint(count);
    return Copy(input, count, output);
  }
  Rope contents;
  const CodedInputStream::Limit outer = input.PushLimit(count);
  const bool is_whole = field->message_type() != nullptr
                            ? Rewrite(input, *field->message_type(), replace, contents)
                            : count == 0 || replace(input, count, contents);
  input.PopLimit(outer);
  output.AppendVarint(contents.size());
  output.Append(std::move(contents));
  return is_whole;
}

}  // namespace

void Rope::AppendVarint(uint64_t value) {
  const size_t count = CodedOutputStream::VarintSize64(value);
  CodedOutputStream::WriteVarint64ToArray(value, reinterpret_cast<uint8_t*>(AppendRoom(count)));
}

char* Rope::AppendRoom(size_t count) {
  size_ += static_cast<int64_t>(count);
  text_.resize(text_.size() + count);
  return &text_[text_.size() - count];
}

void Rope::Append(Piece piece) {
  size_ += std::ssize(piece.bytes);
  splices_.emplace_back(text_.size(), std::move(piece));
}

void Rope::Append(Rope other) {
  size_ += other.size_;
  for (auto& [place, piece] : other.splices_)
    splices_.emplace_back(text_.size() + place, std::move(piece));
  text_ += other.text_;
}

std::vector<Piece> Rope::TakePieces() && {
  const auto text = std::make_shared<const std::string>(std::move(text_));
  std::vector<Piece> pieces;
  size_t taken = 0;
  const auto take_text = [&](size_t end) {
    if (end > taken)
      pieces.push_back({std::as_bytes(std::span(*text)).subspan(taken, end - taken), text});
    taken = end;
  };
  for (auto& [place, piece] : splices_) {
    take_text(place);
    pieces.push_back(std::move(piece));
  }
  take_text(text->size());
  return pieces;
}

std::string Rope::Join() && {
  if (splices_.empty()) return std::move(text_);
  std::string joined;
  joined.reserve(size_);
  for (const auto& [bytes, owner] : std::move(*this).TakePieces())
    joined.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return joined;
}

// NOLINTNEXTLINE(misc-no-recursion)
bool Rewrite(CodedInputStream& input, const google::protobuf::Descriptor& type, Replacer replace,
             Rope& output) {
  // A group is unknown, so the numbers inside it are not this type's.
  int open_groups = 0;
  while (input.BytesUntilLimit() > 0) {
    const std::optional<uint64_t> long_tag = ReadShortVarint(input);
    if (!long_tag) return false;
    const auto tag = static_cast<uint32_t>(*long_tag);
    output.AppendVarint(tag);
    bool is_whole = true;
    switch (static_cast<WireType>(tag % 8)) {
      case WireType::kVarint: {
        uint64_t value = 0;
        is_whole = input.ReadVarint64(&value);
        output.AppendVarint(value);
        break;
      }
      case WireType::kFixed64:
        is_whole = Copy(input, sizeof(uint64_t), output);
        break;
      case WireType::kFixed32:
        is_whole = Copy(input, sizeof(uint32_t), output);
        break;
      case WireType::kDelimited:
        is_whole = RewriteDelimited(
            input, open_groups == 0 ? type.FindFieldByNumber(static_cast<int>(tag / 8)) : nullptr,
            replace, output);
        break;
      case WireType::kStartGroup:
        ++open_groups;
        break;
      case WireType::kEndGroup:
        is_whole = --open_groups >= 0;
        break;
      default:
        is_whole = false;
    }
    if (!is_whole) return false;
  }
  return true;
}

bool Gather(CodedInputStream& input, std::span<std::byte> target, BulkCopy& copy) {
  while (!target.empty()) {
    const void* slice = nullptr;
    int size = 0;
    if (!input.GetDirectBufferPointer(&slice, &size)) return false;
    const size_t count = std::min<size_t>(size, target.size());
    copy.Add(target.data(), {static_cast<const std::byte*>(slice), count});
    input.Skip(static_cast<int>(count));
    target = target.subspan(count);
  }
  return true;
}

}  // namespace ocula::wire
