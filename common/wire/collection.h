// Descriptions of collections and images to and from their protocol messages.
#pragma once

#include "ocula/collection_info.h"
#include "ocula/v1/collection.pb.h"

namespace ocula::wire {

CollectionInfo ReadCollection(const v1::Collection& message);
void WriteCollection(const CollectionInfo& collection, v1::Collection& message);

ImageInfo ReadImageInfo(const v1::ImageInfo& message);
void WriteImageInfo(const ImageInfo& image, v1::ImageInfo& message);

}  // namespace ocula::wire
