# The translator: bytes in, C text out.
file(GLOB sources CONFIGURE_DEPENDS ir/*.cc analysis/*.cc read/*.cc passes/*.cc emit/*.cc
     emit/wasm2c/*.cc emit/x64/*.cc)
list(FILTER sources EXCLUDE REGEX "/read/script[^/]*$")  # part of cli/wast/

add_library(smelt_translator STATIC ${sources})
target_link_libraries(smelt_translator PUBLIC smelt_support PRIVATE wabt::wabt smelt_llvm)
