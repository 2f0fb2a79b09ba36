gestell_library(Views USES Report Compare)
include(Html/Html.cmake OPTIONAL)
