gestell_tool(gestell-lower USES Patch Views)
target_sources(gestell-lower PRIVATE ../Shared/StatusLine.cpp)
