#include "client/cpp/requests.h"

#include "common/wire/report.h"

namespace ocula {
namespace {

void WriteSize(Size size, v1::Size& message) {
  message.set_width(size.width);
  message.set_height(size.height);
}

void WriteRect(const Rect& rect, v1::Rect& message) {
  message.set_x(rect.x);
  message.set_y(rect.y);
  message.set_width(rect.width);
  message.set_height(rect.height);
}

void WriteElement(const StructuringElement& element, const wire::ZeroCopyMessage& request,
                  v1::StructuringElement& message) {
  if (const auto* shaped = std::get_if<ShapedElement>(&element.cells)) {
    message.mutable_shaped()->set_shape(static_cast<v1::ElementShape>(shaped->shape));
    WriteSize(shaped->size, *message.mutable_shaped()->mutable_size());
  } else {
    request.Attach(std::get<Tensor>(element.cells), *message.mutable_mask());
  }
  if (element.anchor) {
    message.mutable_anchor()->set_x(element.anchor->x);
    message.mutable_anchor()->set_y(element.anchor->y);
  }
}

void WriteRegions(const FlowRegions& regions, v1::FlowRegions& message) {
  message.set_speed_threshold(regions.speed_threshold);
  for (const Rect& rect : regions.rects) WriteRect(rect, *message.add_rects());
}

void WritePeaks(const PeakOptions& peaks, v1::PeakOptions& message) {
  if (peaks.max_count) message.set_max_count(*peaks.max_count);
  if (peaks.threshold) message.set_threshold(*peaks.threshold);
  if (peaks.radius) WriteSize(*peaks.radius, *message.mutable_radius());
}

v1::ElementType TypeOrDefault(std::optional<ElementType> type) {
  return type ? static_cast<v1::ElementType>(*type) : v1::ELEMENT_TYPE_UNSPECIFIED;
}

}  // namespace

void WriteInput(const Input& input, const wire::ZeroCopyMessage& request, v1::Tensor& message) {
  if (const auto* tensor = std::get_if<Tensor>(&input.source()))
    return request.Attach(*tensor, message);
  if (const auto* image = std::get_if<EncodedImage>(&input.source())) {
    const TensorSpec spec{ElementType::kUint8, {std::ssize(image->file)}};
    if (image->page) message.set_page(*image->page);
    return request.AttachFile(
        Tensor::View(spec, std::as_bytes(std::span(image->file))).value_or(Tensor()), message);
  }
  const auto& name = std::get<StoredImageName>(input.source());
  message.mutable_stored()->set_collection(name.collection);
  message.mutable_stored()->set_image(name.image);
}

void WriteInputs(const std::vector<NamedInput>& inputs, const wire::ZeroCopyMessage& request,
                 google::protobuf::RepeatedPtrField<v1::NamedTensor>& messages) {
  for (const auto& [name, input] : inputs) {
    v1::NamedTensor& message = *messages.Add();
    message.set_name(name);
    WriteInput(input, request, *message.mutable_tensor());
  }
}

void WriteEncoding(Encoding encoding, v1::Output& message) {
  message.set_encoding(static_cast<v1::Encoding>(encoding));
}

void WriteOptions(const FlowOptions& options, v1::FlowOptions& message) {
  message.set_pyr_scale(options.pyr_scale);
  message.set_levels(options.levels);
  message.set_win_size(options.win_size);
  message.set_iterations(options.iterations);
  message.set_poly_n(options.poly_n);
  message.set_poly_sigma(options.poly_sigma);
  message.set_window(static_cast<v1::FlowWindow>(options.window));
  message.set_fast_pyramids(options.fast_pyramids);
  message.set_channel_order(static_cast<v1::ChannelOrder>(options.channel_order));
  if (options.intensity_scale) message.set_intensity_scale(*options.intensity_scale);
}

void WriteOptions(const BlockFlowOptions& options, v1::BlockFlowOptions& message) {
  WriteSize(options.block, *message.mutable_block());
  WriteSize(options.shift, *message.mutable_shift());
  WriteSize(options.max_range, *message.mutable_max_range());
  if (options.accept_level) message.set_accept_level(*options.accept_level);
  if (options.escape_level) message.set_escape_level(*options.escape_level);
  message.set_channel_order(static_cast<v1::ChannelOrder>(options.channel_order));
}

void WriteOptions(const FlowResultOptions& options, const wire::ZeroCopyMessage& request,
                  v1::FlowResultOptions& message) {
  if (const auto* grid = std::get_if<FlowGrid>(&options.layout)) {
    message.set_grid(grid->size);
  } else if (const auto* sampled = std::get_if<FlowPoints>(&options.layout)) {
    request.Attach(sampled->points, *message.mutable_points());
  } else {
    WriteRegions(std::get<FlowRegions>(options.layout), *message.mutable_regions());
  }
  message.set_vector_type(static_cast<v1::ElementType>(options.vector_type));
  message.set_confidence(options.confidence);
  message.set_cost(options.cost);
}

void WriteOptions(const FlowStreamOptions& options, const wire::ZeroCopyMessage& request,
                  v1::FlowStreamOptions& message) {
  if (const auto* block = std::get_if<BlockFlowOptions>(&options.method)) {
    WriteOptions(*block, *message.mutable_block());
  } else {
    WriteOptions(std::get<FlowOptions>(options.method), *message.mutable_farneback());
  }
  WriteOptions(options.result, request, *message.mutable_result());
  message.set_warm_start(options.warm_start);
  if (options.max_wait) wire::WriteDuration(*options.max_wait, *message.mutable_max_wait());
}

void WriteOptions(const DetectOptions& options, v1::DetectOptions& message) {
  message.set_scale_factor(options.scale_factor);
  message.set_min_neighbors(options.min_neighbors);
  WriteSize(options.min_size, *message.mutable_min_size());
  WriteSize(options.max_size, *message.mutable_max_size());
  message.set_channel_order(static_cast<v1::ChannelOrder>(options.channel_order));
}

void WriteOptions(const TemplateOptions& options, v1::TemplateOptions& message) {
  message.set_method(static_cast<v1::TemplateMethod>(options.method));
  message.set_keep_channels(options.keep_channels);
  if (options.channel_order != ChannelOrder::kBgr)
    message.set_channel_order(static_cast<v1::ChannelOrder>(options.channel_order));
  if (options.peaks) WritePeaks(*options.peaks, *message.mutable_peaks());
}

void WriteOptions(const MatchOptions& options, v1::MatchOptions& message) {
  message.set_norm(static_cast<v1::Norm>(options.norm));
  if (options.k) message.set_k(*options.k);
  if (options.radius) message.set_radius(*options.radius);
  if (options.ratio) message.set_ratio(*options.ratio);
  message.set_ratio_across_images(options.ratio_across_images);
  message.set_cross_check(options.cross_check);
}

void WriteOptions(const MatchPairsOptions& options, const wire::ZeroCopyMessage& request,
                  v1::MatchPairsRequest& message) {
  if (options.pairs) {
    static_assert(sizeof(ImagePair) == 2 * sizeof(int32_t));
    const TensorSpec spec{ElementType::kInt32, {std::ssize(*options.pairs), 2}};
    request.Attach(*Tensor::View(spec, std::as_bytes(std::span(*options.pairs))),
                   *message.mutable_pairs());
  }
  WriteOptions(options.match, *message.mutable_options());
  message.set_min_matches(options.min_matches);
  message.set_start(options.start);
}

void WriteOptions(const MorphologyOptions& options, const wire::ZeroCopyMessage& request,
                  v1::MorphologyOptions& message) {
  message.set_operation(static_cast<v1::MorphologyOperation>(options.operation));
  WriteElement(options.element, request, *message.mutable_element());
  message.set_iterations(options.iterations);
  message.set_border(static_cast<v1::Border>(options.border));
  message.set_border_value(options.border_value);
  if (options.region) WriteRect(*options.region, *message.mutable_region());
  message.set_isolated(options.isolated);
}

void WriteOptions(const IntegralOptions& options, const wire::ZeroCopyMessage& request,
                  v1::IntegralOptions& message) {
  message.set_sum(options.sum);
  message.set_squared(options.squared);
  message.set_tilted(options.tilted);
  message.set_sum_type(TypeOrDefault(options.sum_type));
  message.set_squared_type(TypeOrDefault(options.squared_type));
  message.set_allow_wraparound(options.allow_wraparound);
  if (options.region) WriteRect(*options.region, *message.mutable_region());
  if (options.rectangles) request.Attach(*options.rectangles, *message.mutable_rectangles());
  message.set_statistics_type(TypeOrDefault(options.statistics_type));
}

}  // namespace ocula
