# Writes SCRIPTS and STYLES to OUTPUT as two C++ strings. The scripts become one
# module, so their imports of each other are dropped.

function(concatenate files result)
  set(all "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND all "${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

concatenate("${SCRIPTS}" script)
concatenate("${STYLES}" style)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
file(WRITE ${OUTPUT}
  "constexpr llvm::StringLiteral Script = R\"page(${script})page\";\n"
  "constexpr llvm::StringLiteral Style = R\"page(${style})page\";\n")
