/**
 * The algorithms of the collectives. Each is a series of steps of an {@link io.jfabric.runtime.collective.Exchange},
 * and comes in two forms: one of few steps for small data, and one that moves each byte as seldom as can be.
 */
package io.jfabric.runtime.collective;
