/** What real programs meet and the yardstick does not: locks, arrays, cold buffers, a well-used JVM, and sleep. */
@NullMarked
package io.jfabric.benchmarks.everyday;

import org.jspecify.annotations.NullMarked;
