/** The domain of every provider: it makes and owns the vectors, queues, endpoints and regions. */
@NullMarked
package io.jfabric.provider.domain;

import org.jspecify.annotations.NullMarked;
