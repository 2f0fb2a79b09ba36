gestell_tool(check-reports USES Views)
