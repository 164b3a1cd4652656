/**
 * The CUDA and Level Zero drivers, through JNA's direct mapping. An {@code Api} class mirrors a C header, under the
 * header's own names so that a test can compare the two; a {@code Driver} class says how its calls are used.
 */
package io.jfabric.hmem.driver;
