/**
 * {@code fabtests trace}. Each {@link io.jfabric.fabtests.trace.Recording} is read twice: for what the summaries need,
 * and then event by event into the {@link io.jfabric.fabtests.trace.Timeline}.
 */
package io.jfabric.fabtests.trace;
