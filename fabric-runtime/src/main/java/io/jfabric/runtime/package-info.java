/**
 * What an application needs beyond the fabric itself: a {@link io.jfabric.runtime.Job} of many processes, its {@link
 * io.jfabric.runtime.Collectives}, and an {@link io.jfabric.runtime.AsyncEndpoint} for code that does not poll.
 */
package io.jfabric.runtime;
