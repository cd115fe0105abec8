// The bytes that a gRPC server sends, made without an HTTP/2 library.
#pragma once

#include <cstdint>
#include <string>

#include "client/cpp/envelope.h"

namespace ocula::test::http2 {

enum FrameType : uint8_t { kData, kHeaders, kReset = 3, kSettings, kPing = 6, kGoAway };
constexpr int kEndStream = 1, kEndHeaders = 4, kPadded = 8;

std::string BigEndian(size_t value, int bytes = 4);
std::string Frame(FrameType type, int flags, int stream, const std::string& payload);

// Frames of headers, as HPACK's plain literals.
std::string Fields(const Metadata& fields, int flags = 0, int stream = 1);
std::string Opening(int stream = 1);
std::string Closing(const std::string& code, int stream = 1);

// The messages of a body: any, a MorphologyResponse whose image follows, and a part of that image.
std::string Message(const std::string& bytes);
std::string Head(int bytes);
std::string Chunk(const std::string& data);

// All the frames of a call that succeeds.
std::string Answer(const std::string& body, int stream = 1);

}  // namespace ocula::test::http2
