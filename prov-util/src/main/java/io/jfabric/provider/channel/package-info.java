/**
 * The protocol that runs over the byte streams of a {@link io.jfabric.transport.Transport}.
 *
 * <p>An endpoint opens one channel to each peer that it posts to. Its {@code Initiator} writes requests there, and the
 * peer's {@code Target} answers them on the same channel. {@code Frame} has the wire format. The target passes messages
 * to its {@code MessageReceiver}, and reads, writes and atomics to its {@code AccessServer}. Both ends are
 * {@code Link}s, which the {@code Scheduler} runs when their channels are ready.
 */
@NullMarked
package io.jfabric.provider.channel;

import org.jspecify.annotations.NullMarked;
