# Writes a man page, with the options that the program's --help lists:
#   cmake -DPROGRAM=... -DTEMPLATE=... -DVERSION=... -DOUTPUT=... -P Write.cmake

execute_process(COMMAND ${PROGRAM} --help
  OUTPUT_VARIABLE OPTIONS COMMAND_ERROR_IS_FATAL ANY)

string(REGEX REPLACE ".*\nOPTIONS:\n" "\n" OPTIONS "${OPTIONS}")
string(REPLACE "\\" "\\e" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n([A-Z][^\n]*):\n" "\n.SS \\1" OPTIONS "${OPTIONS}")
# An option is indented by two spaces, and each of its values by four.
string(REGEX REPLACE "\n    =([^ ]+) +- +([^\n]*)"
  "\n.RS\n.TP 10\n.B \\1\n\\\\&\\2\n.RE" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n  (-[^ ]+( <[^>]*>)?) +- +" "\n.TP\n.B \\1\n\\\\&"
  OPTIONS "${OPTIONS}")
string(REGEX REPLACE "<([^>\n]*)>" "\\\\fI\\1\\\\fR" OPTIONS "${OPTIONS}")
string(REPLACE "-" "\\-" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n+" "\n" OPTIONS "${OPTIONS}")
string(STRIP "${OPTIONS}" OPTIONS)

file(READ ${TEMPLATE} page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
