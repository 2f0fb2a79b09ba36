gestell_tool(gestell-diff USES Driver Views)
