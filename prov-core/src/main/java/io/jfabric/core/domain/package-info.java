/** The domain of every provider: it makes and owns the vectors, queues, endpoints and regions. */
@NullMarked
package io.jfabric.core.domain;

import org.jspecify.annotations.NullMarked;
