/** Copies between lists of buffers. Every byte that a provider moves goes through {@link io.jfabric.hmem.IoCursor}. */
package io.jfabric.hmem;
