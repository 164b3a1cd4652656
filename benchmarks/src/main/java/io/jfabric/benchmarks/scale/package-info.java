/** What grows with the size of a job. */
@NullMarked
package io.jfabric.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
