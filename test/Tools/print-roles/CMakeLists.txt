gestell_tool(print-roles USES Correlate)
