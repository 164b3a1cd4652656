/**
 * TCP sockets whose bytes move to shared memory or a card once they are busy. A
 * {@link io.jfabric.streams.FabricSelectorProvider} makes channels and selectors, and
 * {@link io.jfabric.streams.StreamSocket} and {@link io.jfabric.streams.ServerStreamSocket} are for code that blocks.
 */
package io.jfabric.streams;
