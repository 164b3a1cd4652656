/**
 * A Spark shuffle manager that fetches blocks over shared memory and EFA cards. See {@link
 * io.jfabric.spark.FabricShuffleManager}. Every use of Spark's internals is in this package.
 */
@NullMarked
package io.jfabric.spark;

import org.jspecify.annotations.NullMarked;
