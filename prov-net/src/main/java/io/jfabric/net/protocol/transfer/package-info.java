/** The two halves of a transfer of many packets, which messages and accesses share: an {@code Outflow} sends within the windows that an {@code Inflow} grants. */
package io.jfabric.net.protocol.transfer;
