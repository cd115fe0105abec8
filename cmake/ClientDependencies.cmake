# What the client's libraries link. It is installed, and find_package(Ocula) includes it too.
find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(GIF 5.2 REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PNG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF 4.5 REQUIRED)

# gRPC's CMake package insists on code generators for languages that Ocula does not use.
pkg_check_modules(grpcpp REQUIRED IMPORTED_TARGET grpc++)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebpdemux libwebp)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
