gestell_tool(gestell-lower USES Driver Views)
