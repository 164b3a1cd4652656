/**
 * Moves shuffle blocks between executors, with no class of Spark's. This package is internal, and may change.
 *
 * <p>An executor has a {@code BlockEndpoint} on each fabric, and a {@code BlockServer} on each of those. The fetching
 * side does all the planning. A {@code BlockFetch} asks for the sizes of its blocks, and then for their bytes piece by
 * piece. It posts the receive before each {@code BlockRequest}, so the server keeps no state for it, and no reply has
 * to be stored. The server takes the bytes from the files that {@code MapOutputs} has mapped.
 */
@NullMarked
package io.jfabric.spark.transfer;

import org.jspecify.annotations.NullMarked;
