/** A hash table of primitives, for look-ups that must make no garbage. */
package io.jfabric.bufpool.index;
