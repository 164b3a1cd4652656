/**
 * A ring of records with one writer and one reader, in two processes. {@link io.jfabric.shm.ring.RingLayout} describes
 * the bytes. The ring gives no meaning to a record's kind or arguments.
 */
package io.jfabric.shm.ring;
