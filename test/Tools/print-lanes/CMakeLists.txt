gestell_tool(print-lanes USES Analysis)
