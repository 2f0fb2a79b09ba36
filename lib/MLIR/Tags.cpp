// Puts tags into locations, and takes them out again.

#include "Tags.h"
#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

namespace gestell {

/// Tells Gestell's opaque locations from anyone else's.
static TypeID tagType() {
  static const char Anchor alignas(8) = 0;
  return TypeID::getFromOpaquePointer(&Anchor);
}

// The tag goes on a leaf, since passes look at the kind of the whole.
Location addTag(Location Where, NodeId Node) {
  if (auto Call = dyn_cast<CallSiteLoc>(Where))
    return CallSiteLoc::get(addTag(Call.getCallee(), Node), Call.getCaller());
  if (auto Named = dyn_cast<NameLoc>(Where))
    return NameLoc::get(Named.getName(), addTag(Named.getChildLoc(), Node));
  auto Fused = dyn_cast<FusedLoc>(Where);
  if (!Fused || Fused.getLocations().empty())
    return OpaqueLoc::get(Node, tagType(), Where);
  SmallVector<Location> Parts(Fused.getLocations());
  Parts.front() = addTag(Parts.front(), Node);
  return FusedLoc::get(Where.getContext(), Parts, Fused.getMetadata());
}

static Location untagged(Location Where, SmallVectorImpl<NodeId> &Own,
                         SmallVectorImpl<NodeId> &Calls) {
  if (auto Tag = dyn_cast<OpaqueLoc>(Where);
      Tag && Tag.getUnderlyingTypeID() == tagType()) {
    Own.push_back(Tag.getUnderlyingLocation());
    return Tag.getFallbackLocation();
  }
  if (auto Call = dyn_cast<CallSiteLoc>(Where)) {
    Location Callee = untagged(Call.getCallee(), Own, Calls);
    return CallSiteLoc::get(Callee, untagged(Call.getCaller(), Calls, Calls));
  }
  if (auto Named = dyn_cast<NameLoc>(Where))
    return NameLoc::get(Named.getName(),
                        untagged(Named.getChildLoc(), Own, Calls));
  auto Fused = dyn_cast<FusedLoc>(Where);
  if (!Fused)
    return Where;
  SmallVector<Location> Parts;
  for (Location Part : Fused.getLocations())
    Parts.push_back(untagged(Part, Own, Calls));
  // This builder drops the parts that only their tags kept apart.
  return FusedLoc::get(Parts, Fused.getMetadata(), Where.getContext());
}

Location removeTags(Location Where, Tags &Found) {
  return untagged(Where, Found.Sources, Found.Calls);
}

} // namespace gestell
