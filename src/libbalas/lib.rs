//! The shared library that stands in for libruby. Every export comes from `balas_capi`.

use balas_capi as _;
