/**
 * Moves shuffle blocks between executors, with no class of Spark's. This package is internal, and may change.
 *
 * <p>An executor has a {@code BlockEndpoint} on each fabric, and a {@code BlockServer} on each of those. The fetching
 * side does all the planning. A {@code BlockFetch} asks for the sizes of its blocks, and then for their bytes piece by
 * piece. It posts the receive before each {@code BlockRequest}, so that no reply has to be
 * stored. The server reads each piece from the files of {@code MapOutputs} into a buffer of the {@code PiecePool},
 * when the {@code ReplyScheduler} says so.
 */
@NullMarked
package io.jfabric.spark.transfer;

import org.jspecify.annotations.NullMarked;
