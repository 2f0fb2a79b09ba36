gestell_tool(print-model USES Checks Toolchain)
