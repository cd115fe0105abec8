// Images on their way out of one collection or into another.
#pragma once

#include "common/wire/geometry.h"
#include "common/wire/zero_copy.h"
#include "ocula/collection_info.h"
#include "ocula/v1/collection.pb.h"

namespace ocula::wire {

// Gathers images into messages that fit gRPC's default limit, unless one image is larger.
template <typename Message>
class ImageBatch {
 public:
  const ZeroCopy<Message>& payload() const { return payload_; }

  bool HasRoomFor(const StoredImage& image) const {
    return bytes_ == 0 || bytes_ + SizeOf(image) <= kMostBytes;
  }

  void Add(const StoredImage& image) {
    v1::IndexedImage& added = *payload_->add_images();
    added.set_image(image.info.image);
    added.set_label(image.info.label);
    payload_.Attach(image.descriptors, *added.mutable_descriptors());
    if (image.info.size != Size{}) {
      ToWire(image.info.size, *added.mutable_size());
      payload_.Attach(image.keypoints, *added.mutable_keypoints());
    }
    bytes_ += SizeOf(image);
  }

 private:
  static constexpr int64_t kMostBytes = 2 << 20;

  static int64_t SizeOf(const StoredImage& image) {
    constexpr int64_t kFraming = 96;
    return image.descriptors.spec().bytes() + image.keypoints.spec().bytes() +
           std::ssize(image.info.label) + kFraming;
  }

  ZeroCopy<Message> payload_;
  int64_t bytes_ = 0;
};

}  // namespace ocula::wire
