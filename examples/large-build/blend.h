// The weight of the new value. It is a double, which is this example's fault.
#define BLEND_WEIGHT 0.3
