# Compiles the page's script and style into the library.

# Each script comes after those that it imports.
set(page_scripts
  dom format syntax keys list splitter finder chrome kernels entries inspector
  model follow address page pane stage row track timeline lanes charts run fix
  finding details choices cost variants overview profile inputs report changes
  aligned differences diff main)
list(TRANSFORM page_scripts REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/Page/\\0.js")
set(page_styles theme layout code cards)
list(TRANSFORM page_styles REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/Page/\\0.css")

set(page_assets ${CMAKE_CURRENT_BINARY_DIR}/PageAssets.inc)
add_custom_command(OUTPUT ${page_assets}
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${page_scripts}" "-DSTYLES=${page_styles}"
    -DOUTPUT=${page_assets} -P ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
  DEPENDS ${page_scripts} ${page_styles} ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
  COMMENT "Embedding the HTML view's script and style"
  VERBATIM)
target_sources(GestellViews PRIVATE ${page_assets})
target_include_directories(GestellViews PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
