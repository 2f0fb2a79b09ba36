// Stands in for the driver as far as gestell-run itself asks it.

#include <cstdlib>

extern "C" int cuInit(unsigned) { return std::getenv("NO_GPU") ? 100 : 0; }

extern "C" int cuDriverGetVersion(int *Version) {
  *Version = 13000;
  return 0;
}

extern "C" int cuGetErrorString(int, const char **Text) {
  *Text = "no CUDA-capable device is detected";
  return 0;
}
