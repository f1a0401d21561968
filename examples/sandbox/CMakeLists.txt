cmake_minimum_required(VERSION 3.20)
project(sandbox CXX)

find_package(smelt REQUIRED)
smelt_add_module(rle SOURCES rle.c EXPORTS rle_decode)

add_executable(sandbox main.cc)
target_compile_features(sandbox PRIVATE cxx_std_17)
target_link_libraries(sandbox PRIVATE rle)
