/**
 * How threads wait for endpoints.
 *
 * <p>A queue, a counter and the thread of automatic progress are each a {@code Waitable}, which drives its endpoints
 * and spins for a while. After that its {@code Sleepers} block the thread until a peer or another thread wakes it.
 */
@NullMarked
package io.jfabric.core.waiting;

import org.jspecify.annotations.NullMarked;
