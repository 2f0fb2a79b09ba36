gestell_tool(gestell-diff USES Bisect Views)
target_sources(gestell-diff PRIVATE ../Shared/StatusLine.cpp)
