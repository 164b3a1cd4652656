/**
 * The bytes that two processes share. A change to any of them, or to the ring's, needs a new
 * {@link io.jfabric.shm.layout.ShmLink#VERSION}.
 */
package io.jfabric.shm.layout;
