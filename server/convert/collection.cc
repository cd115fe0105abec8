#include "server/convert/collection.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <openssl/evp.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/status.h"
#include "common/wire/report.h"
#include "common/wire/tensor.h"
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

// Hashes a message as it is serialised, without holding its bytes.
class Sha256 final : public google::protobuf::io::CopyingOutputStream {
 public:
  Sha256() { EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr); }

  bool Write(const void* bytes, int size) override {
    return EVP_DigestUpdate(context_.get(), bytes, size) == 1;
  }

  std::string Finish() {
    std::string digest(EVP_MD_get_size(EVP_sha256()), 0);
    EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest;
  }

 private:
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                         EVP_MD_CTX_free};
};

}  // namespace

absl::Status CheckCollectionName(absl::string_view field, const std::string& name) {
  if (name.empty()) return Invalid(field, " is required");
  return CheckLength(field, name, kMaxNameBytes);
}

absl::StatusOr<WriteId> ReadWriteId(const google::protobuf::Message& request,
                                    const std::string& id) {
  OCULA_RETURN_IF_ERROR(CheckLength("request_id", id, kMaxIdBytes));
  if (id.empty()) return WriteId{};
  // Two kinds of request can have the same bytes.
  const std::string kind = request.GetTypeName();
  Sha256 hash;
  google::protobuf::io::CopyingOutputStreamAdaptor stream(&hash);
  if (!hash.Write(kind.data(), static_cast<int>(kind.size())) ||
      !request.SerializeToZeroCopyStream(&stream) || !stream.Flush()) {
    return absl::InternalError("OpenSSL cannot compute SHA-256");
  }
  return WriteId{id, hash.Finish()};
}

absl::StatusOr<std::optional<absl::Duration>> ReadTtl(const v1::CreateCollectionRequest& request) {
  if (!request.has_ttl()) return std::optional<absl::Duration>();
  const absl::Duration ttl = wire::ReadDuration(request.ttl());
  if (ttl > absl::ZeroDuration() && ttl <= kMaxTtl) return ttl;
  return Invalid("ttl is ", absl::FormatDuration(ttl),
                 "; it must be above 0 and at most 100 years");
}

absl::StatusOr<std::vector<ImageToStore>> ReadImages(const v1::AddImagesRequest& request,
                                                     const engine::Limits& limits) {
  int64_t all_rows = 0;
  std::vector<ImageToStore> images;
  for (const v1::NewImage& image : request.images()) {
    const std::string field = absl::StrCat("images[", images.size(), "].");
    OCULA_RETURN_IF_ERROR(CheckLength(field + "label", image.label(), kMaxLabelBytes));
    OCULA_ASSIGN_OR_RETURN(const Tensor rows,
                           wire::ViewTensor(image.descriptors(), field + "descriptors", nullptr));
    if (rows.spec().rows() > 0) {
      OCULA_RETURN_IF_ERROR(engine::CheckDescriptors(field + "descriptors", rows.spec()));
    }
    OCULA_RETURN_IF_ERROR(limits.CheckRows("images", all_rows += rows.spec().rows()));
    images.push_back({engine::AsBytes(rows).value_or(rows), rows.type(), image.label()});
  }
  return images;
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
