/**
 * Three kernels of the NAS Parallel Benchmarks, written from their specification (NASA's report RNR-94-007). The sizes and the
 * verification values are NASA's, from NPB 3.4. They show communicators at work, and are not tuned for a score.
 */
@org.jspecify.annotations.NullMarked
package io.jfabric.examples.npb;
