/** The domain that a provider extends: it makes and owns the vectors, queues, endpoints and regions. */
package io.jfabric.provider.domain;
