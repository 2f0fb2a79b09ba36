# The plugin takes LLVM's symbols from the program that loads it.
add_library(GestellPlugin MODULE Plugin.cpp)
gestell_configure(GestellPlugin)
set_target_properties(GestellPlugin PROPERTIES PREFIX "")
target_link_libraries(GestellPlugin PRIVATE GestellPasses)
target_link_options(GestellPlugin PRIVATE LINKER:--exclude-libs,ALL)
