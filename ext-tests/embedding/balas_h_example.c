// test: balas-only
#include "../../examples/host/pricing.c"
