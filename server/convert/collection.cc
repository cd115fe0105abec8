#include "server/convert/collection.h"

#include <openssl/evp.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/byte_rows.h"
#include "common/status.h"
#include "common/wire/collection.h"
#include "common/wire/enum.h"
#include "common/wire/report.h"
#include "engine/ops/match/metric.h"
#include "engine/search/descriptors.h"
#include "ocula/v1/collection.pb.h"

namespace ocula::server {
namespace {

constexpr size_t kMaxNameBytes = 256;
constexpr size_t kMaxLabelBytes = 4096;
constexpr size_t kMaxIdBytes = 128;
constexpr absl::Duration kMaxTtl = absl::Hours(24 * 36525);
constexpr int kDefaultPageSize = 100;
constexpr int kMaxPageSize = 1000;

absl::Status CheckLength(absl::string_view field, const std::string& text, size_t most) {
  if (text.size() <= most) return absl::OkStatus();
  return Invalid(field, " has ", text.size(), " bytes; it may have ", most);
}

absl::Status CheckTime(absl::string_view field, const google::protobuf::Timestamp& time) {
  constexpr int64_t kYear10000 = 253'402'300'800;
  if (time.seconds() >= 0 && time.seconds() < kYear10000) return absl::OkStatus();
  return Invalid(field, " has ", time.seconds(), " seconds; it must be from 1970 to 9999");
}

template <typename Request>
absl::StatusOr<std::vector<ImageToStore>> ReadImagesOf(const wire::ZeroCopy<Request>& request,
                                                       const engine::Limits& limits) {
  int64_t all_rows = 0;
  std::vector<ImageToStore> images;
  for (const auto& image : request->images()) {
    const std::string field = absl::StrCat("images[", images.size(), "].");
    OCULA_RETURN_IF_ERROR(CheckLength(field + "label", image.label(), kMaxLabelBytes));
    OCULA_ASSIGN_OR_RETURN(const Tensor rows,
                           request.View(image.descriptors(), field + "descriptors"));
    if (rows.spec().rows() > 0) {
      OCULA_RETURN_IF_ERROR(engine::match::CheckDescriptors(field + "descriptors", rows.spec()));
    }
    OCULA_RETURN_IF_ERROR(limits.CheckRows("images", all_rows += rows.spec().rows()));
    ElementType type = rows.type();
    if constexpr (requires { image.as_float32(); }) {
      if (image.as_float32() && std::exchange(type, ElementType::kFloat32) != ElementType::kUint8)
        return Invalid(field, "as_float32 is set, so the descriptors must be uint8");
    }
    images.push_back({AsBytes(rows).value_or(rows), type, image.label()});
  }
  return images;
}

}  // namespace

absl::Status CheckCollectionName(absl::string_view field, const std::string& name) {
  if (name.empty()) return Invalid(field, " is required");
  return CheckLength(field, name, kMaxNameBytes);
}

absl::StatusOr<WriteId> ReadWriteId(const wire::ZeroCopyMessage& request, const std::string& id) {
  OCULA_RETURN_IF_ERROR(CheckLength("request_id", id, kMaxIdBytes));
  if (id.empty()) return WriteId{};
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  // Two kinds of request can have the same bytes.
  const std::string kind = request.message().GetTypeName();
  bool works = EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) == 1 &&
               EVP_DigestUpdate(hash.get(), kind.data(), kind.size()) == 1;
  for (const auto& [bytes, owner] : request.Serialize().TakePieces())
    works = works && EVP_DigestUpdate(hash.get(), bytes.data(), bytes.size()) == 1;
  std::string digest(EVP_MD_get_size(EVP_sha256()), 0);
  if (works && EVP_DigestFinal_ex(hash.get(), reinterpret_cast<unsigned char*>(digest.data()),
                                  nullptr) == 1) {
    return WriteId{id, digest};
  }
  return absl::InternalError("OpenSSL cannot compute SHA-256");
}

absl::StatusOr<std::optional<absl::Duration>> ReadTtl(const v1::CreateCollectionRequest& request) {
  if (!request.has_ttl()) return std::optional<absl::Duration>();
  const absl::Duration ttl = wire::ReadDuration(request.ttl());
  if (ttl > absl::ZeroDuration() && ttl <= kMaxTtl) return ttl;
  return Invalid("ttl is ", absl::FormatDuration(ttl),
                 "; it must be above 0 and at most 100 years");
}

absl::StatusOr<std::vector<ImageToStore>> ReadImages(
    const wire::ZeroCopy<v1::AddImagesRequest>& request, const engine::Limits& limits) {
  return ReadImagesOf(request, limits);
}

absl::StatusOr<std::vector<ImageToStore>> ReadImages(
    const wire::ZeroCopy<v1::StageImagesRequest>& request, const engine::Limits& limits) {
  return ReadImagesOf(request, limits);
}

absl::StatusOr<CollectionInfo> ReadImported(const v1::Collection& message) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName("collection.name", message.name()));
  if (!message.has_create_time()) return Invalid("collection.create_time is required");
  OCULA_RETURN_IF_ERROR(CheckTime("collection.create_time", message.create_time()));
  OCULA_RETURN_IF_ERROR(CheckTime("collection.expire_time", message.expire_time()));
  if (message.element_type() != v1::ELEMENT_TYPE_UNSPECIFIED || message.length() != 0) {
    TensorSpec spec{.shape = {message.rows(), message.length()}};
    OCULA_RETURN_IF_ERROR(
        wire::ReadRequiredEnum(message.element_type(), "collection.element_type", spec.type));
    OCULA_RETURN_IF_ERROR(engine::match::CheckDescriptors("collection", spec));
  }
  return wire::ReadCollection(message);
}

absl::StatusOr<Tensor> ReadDescriptors(
    Snapshot& snapshot, const ImageInfo& image,
    const std::function<absl::Status(const TensorSpec&)>& admit) {
  const CollectionInfo& collection = snapshot.collection().info;
  const TensorSpec spec{collection.element_type.value_or(ElementType::kUint8),
                        {image.rows, collection.length}};
  OCULA_RETURN_IF_ERROR(admit(spec));
  OCULA_ASSIGN_OR_RETURN(const Tensor kept, snapshot.ReadRows(image.image, 0, image.rows));
  return engine::JoinRows({kept}, spec.type);
}

absl::StatusOr<int> ReadPageSize(int page_size) {
  if (page_size < 0) return Invalid("page_size is ", page_size, "; it must be at least 0");
  return page_size == 0 ? kDefaultPageSize : std::min(page_size, kMaxPageSize);
}

std::string PageToken(absl::string_view kind, absl::string_view place) {
  return absl::WebSafeBase64Escape(absl::StrCat(kind, place));
}

absl::StatusOr<std::string> ReadPageToken(absl::string_view kind, const std::string& token) {
  std::string text;
  if (token.empty()) return text;
  if (absl::WebSafeBase64Unescape(token, &text) && absl::StartsWith(text, kind))
    return text.substr(kind.size());
  return Invalid("page_token is not a next_page_token of this list");
}

}  // namespace ocula::server
