gestell_tool(compare-occupancy USES Analysis)
