gestell_tool(print-model USES Analysis Toolchain)
