/** How threads wait for endpoints: on a queue, on a counter, or as the thread of automatic progress. */
@NullMarked
package io.jfabric.provider.waiting;

import org.jspecify.annotations.NullMarked;
