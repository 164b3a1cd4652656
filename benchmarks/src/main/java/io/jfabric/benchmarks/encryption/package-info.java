/** What encryption costs on TCP. */
@NullMarked
package io.jfabric.benchmarks.encryption;

import org.jspecify.annotations.NullMarked;
