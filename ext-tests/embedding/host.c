#include "../../examples/embedding/host.c"
