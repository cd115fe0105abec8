#include "server/rpc/fetcher.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/codecs/codecs.h"
#include "common/status.h"
#include "common/wire/content_hash.h"
#include "ocula/files.h"
#include "server/convert/collection.h"
#include "server/traffic.h"

namespace ocula::server {
namespace {

absl::Status Reserve(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                     const TensorSpec& spec) {
  OCULA_ASSIGN_OR_RETURN(Lease lease, call.Reserve(spec.ToString(), spec.bytes()));
  request.Hold(std::move(lease));
  return absl::OkStatus();
}

}  // namespace

void Fetcher::FetchShared(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                          v1::Tensor& field) const {
  const auto view = [&]() -> absl::StatusOr<Tensor> {
    OCULA_ASSIGN_OR_RETURN(const TensorSpec spec, wire::ReadSpec(field));
    OCULA_ASSIGN_OR_RETURN(const WritableBytes memory,
                           Prefixed("shared.", regions_.Find(call, field.shared())));
    OCULA_ASSIGN_OR_RETURN(
        Tensor tensor,
        Prefixed("shared: ", Tensor::View(spec, memory.bytes, field.row_stride(), memory.owner)));
    // Whatever the host reads of it is copied first.
    OCULA_RETURN_IF_ERROR(Prefixed("shared: ", Reserve(call, request, spec)));
    shm_traffic.in += spec.bytes();
    return tensor;
  };
  const absl::StatusOr<Tensor> tensor = view();
  tensor.ok() ? request.AttachVolatile(*tensor, field) : request.Attach(tensor, field);
}

void Fetcher::FetchCached(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                          const std::vector<Hashed>& fields) const {
  std::map<std::string, Tensor> given;  // The cache may have no room for them.
  const auto keep = [&](const Hashed& each) -> absl::StatusOr<Tensor> {
    OCULA_ASSIGN_OR_RETURN(const Tensor sent, request.ViewUnchecked(*each.field, "hashed"));
    // The copy cannot change, and holds none of the request's memory.
    OCULA_RETURN_IF_ERROR(Reserve(call, request, sent.spec()));
    const auto copy = std::make_shared<const Tensor>(sent.Clone());
    if (wire::HashOf(*copy) != each.hash) return Invalid("hash is not that of the tensor");
    cache_.Add(call.caller(), each.hash, copy, copy->spec().bytes());
    return given[each.hash] = *copy;
  };
  const auto find = [&](const Hashed& each) -> absl::StatusOr<Tensor> {
    OCULA_RETURN_IF_ERROR(wire::CheckUndescribed(*each.field));
    if (given.contains(each.hash)) return given[each.hash];
    if (const auto known = cache_.Find<Tensor>(call.caller(), each.hash)) return *known;
    return WithReason(
        absl::NotFoundError(absl::StrCat("hash is ", absl::BytesToHexString(each.hash),
                                         ", which this server does not have; send the tensor")),
        wire::kUnknownTensor);
  };
  for (const bool is_given : {true, false}) {
    for (const Hashed& each : fields) {
      if (each.is_given != is_given) continue;
      const absl::StatusOr<Tensor> tensor =
          each.hash.size() == wire::kHashBytes
              ? RefusingIfOutOfMemory([&] { return is_given ? keep(each) : find(each); })
              : Invalid("hash has ", each.hash.size(), " bytes; it must have ", wire::kHashBytes);
      request.Attach(tensor, *each.field);
      if (tensor.ok()) each.field->set_hash(each.hash);
    }
  }
}

void Fetcher::Decoded::Attach(const wire::ZeroCopyMessage& request, v1::Tensor& field) const {
  request.Hold(reserved);
  request.Hold(file_reserved);
  request.AttachReduced(image, reduction, field);
}

// A decoder trusts what it has checked, so it must not read what the caller can still change.
absl::StatusOr<Tensor> Fetcher::CopySharedFile(AdmittedCall& call, const v1::SharedRange& range,
                                               Lease& reserved) const {
  OCULA_ASSIGN_OR_RETURN(const WritableBytes memory,
                         Prefixed("shared_file.", regions_.Find(call, range)));
  const auto copy = [&]() -> absl::StatusOr<Tensor> {
    OCULA_ASSIGN_OR_RETURN(const Tensor file,
                           Tensor::View({ElementType::kUint8, {range.length()}}, memory.bytes));
    OCULA_ASSIGN_OR_RETURN(reserved, call.Reserve("a file", range.length()));
    shm_traffic.in += range.length();
    return file.Clone();
  };
  return Prefixed("shared_file: ", RefusingIfOutOfMemory(copy));
}

Fetcher::Decoded Fetcher::Decode(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                                 const v1::Tensor& field, const FileUse& use) const {
  if (absl::Status status = wire::CheckUndescribed(field); !status.ok()) return {status};
  Decoded decoded;
  const auto admit = [&](const TensorSpec& image) {
    if (const int64_t pixels = image.rows() * image.columns(); pixels > limits_.max_pixels)
      return Exhausted("the image has ", pixels, " pixels; max_pixels is ", limits_.max_pixels);
    OCULA_ASSIGN_OR_RETURN(decoded.reserved, call.Reserve(image.ToString(), image.bytes()));
    return absl::OkStatus();
  };
  const auto reduce = [&](const TensorSpec& image) {
    return decoded.reduction = use.ReductionFor(image.columns(), image.rows());
  };
  const absl::StatusOr<Tensor> file =
      field.has_encoded() ? request.ViewFile(field)
                          : CopySharedFile(call, field.shared_file(), decoded.file_reserved);
  if (!file.ok()) return {file.status()};
  const absl::string_view bytes(reinterpret_cast<const char*>(file->row(0)), file->spec().bytes());
  const auto page = field.has_page() ? std::optional(field.page()) : std::nullopt;
  const bool is_grey_jpeg =
      use.is_grey && field.page() == 0 && absl::StartsWith(bytes, codecs::kJpegMagic);
  decoded.image = Prefixed("encoded: ", RefusingIfOutOfMemory([&] {
                             return is_grey_jpeg ? codecs::DecodeJpegForGrey(bytes, admit, reduce)
                                                 : DecodeImage(bytes, admit, page);
                           }));
  return decoded;
}

void Fetcher::FetchStored(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                          std::vector<v1::Tensor*> fields) const {
  std::ranges::sort(fields, {},
                    [](const v1::Tensor* field) { return field->stored().collection(); });
  absl::StatusOr<std::unique_ptr<Snapshot>> snapshot;
  std::optional<std::string> opened;
  const auto read = [&](const v1::StoredImageName& name) -> absl::StatusOr<Tensor> {
    OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", name.collection()));
    if (std::exchange(opened, name.collection()) != name.collection()) {
      snapshot = nullptr;  // First, since it holds one of a few connections.
      snapshot = store_.Open(name.collection(), call.caller());
    }
    OCULA_RETURN_IF_ERROR(snapshot.status());
    OCULA_ASSIGN_OR_RETURN(const ImageInfo image, DescribeImage(**snapshot, name.image()));
    return ReadDescriptors(**snapshot, image,
                           [&](const TensorSpec& spec) { return Reserve(call, request, spec); });
  };
  for (v1::Tensor* field : fields) {
    const absl::Status bare = wire::CheckUndescribed(*field);
    request.Attach(bare.ok() ? Prefixed("stored: ", read(field->stored())) : bare, *field);
  }
}

}  // namespace ocula::server
