# Run with -P. Writes OUTPUT, which defines ocula::KernelSource for the FILES under ROOT.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(APPEND entries "  if (path == \"${file}\") return R\"opencl(${text})opencl\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernels/sources.h\"

std::optional<std::string_view> ocula::KernelSource(std::string_view path) {
${entries}  return std::nullopt;
}
")
