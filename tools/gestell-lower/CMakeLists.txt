gestell_tool(gestell-lower USES Bisect Views)
target_sources(gestell-lower PRIVATE ../Shared/StatusLine.cpp)
