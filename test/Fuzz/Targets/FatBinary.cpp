// Fuzzes the reader of fat binaries, and of the objects and archives that carry
// them.

#include "gestell/Binary/FatBinary.h"
#include "../Fuzz.h"

using namespace gestell;

bool gestell::fuzz(StringRef Input) {
  // A sound image may be larger, but would only slow the search down.
  constexpr uint64_t LargestTried = 1 << 22;
  std::vector<DeviceImage> Images;
  if (!accepted(findDeviceImages(Input).moveInto(Images)))
    return false;
  bool Sound = true;
  for (const DeviceImage &Image : Images) {
    require(Image.Stored.begin() >= Input.begin() &&
                Image.Stored.end() <= Input.end(),
            "an image is inside its container");
    if (Image.Size > LargestTried && Image.Size <= MaxImageBytes)
      continue;
    std::string Bytes;
    Sound &= accepted(Image.contents().moveInto(Bytes));
    require(Bytes.size() <= Image.Size, "an image is no larger than it says");
  }
  return Sound;
}
