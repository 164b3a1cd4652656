/** Finds the ports of this host's InfiniBand and RoCE cards, chooses each one's GID and partition, and says why a port cannot be used. */
package io.jfabric.verbs.port;
