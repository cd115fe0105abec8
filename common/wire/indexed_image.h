// Images on their way out of one collection or into another.
#pragma once

#include "common/wire/zero_copy.h"
#include "ocula/collection_info.h"
#include "ocula/v1/collection.pb.h"

namespace ocula::wire {

// Gathers images into messages that fit gRPC's default limit, unless one image is larger.
template <typename Message>
class ImageBatch {
 public:
  const ZeroCopy<Message>& payload() const { return payload_; }

  bool HasRoomFor(const ImageInfo& image, const Tensor& rows) const {
    return bytes_ == 0 || bytes_ + SizeOf(image, rows) <= kMostBytes;
  }

  void Add(const ImageInfo& image, const Tensor& rows) {
    v1::IndexedImage& added = *payload_->add_images();
    added.set_image(image.image);
    added.set_label(image.label);
    payload_.Attach(rows, *added.mutable_descriptors());
    bytes_ += SizeOf(image, rows);
  }

 private:
  static constexpr int64_t kMostBytes = 2 << 20;

  static int64_t SizeOf(const ImageInfo& image, const Tensor& rows) {
    constexpr int64_t kFraming = 64;
    return rows.spec().bytes() + std::ssize(image.label) + kFraming;
  }

  ZeroCopy<Message> payload_;
  int64_t bytes_ = 0;
};

}  // namespace ocula::wire
