cmake_minimum_required(VERSION 3.20)
project(image CXX)

find_package(smelt REQUIRED)
find_path(STB_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)  # Debian's libstb-dev

# stb_image is one header, which holds its own implementation.
configure_file(${STB_DIR}/stb_image.h stb_image.c COPYONLY)
smelt_add_module(decoder
  SOURCES stb_image.c
  DEFINITIONS STB_IMAGE_IMPLEMENTATION STBI_NO_STDIO
  EXPORTS stbi_load_from_memory)

add_executable(describe describe.cc)
target_compile_features(describe PRIVATE cxx_std_17)
target_link_libraries(describe PRIVATE decoder)
