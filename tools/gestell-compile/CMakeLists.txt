gestell_tool(gestell-compile USES Passes)
