// test: balas-only
#include "../../examples/cpp/pricing.cpp"
