//! Dense and sparse linear algebra whose results do not depend on the thread count.
