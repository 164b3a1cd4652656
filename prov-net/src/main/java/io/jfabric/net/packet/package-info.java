/**
 * The packets of the EFA RDM protocol, version 4, as libfabric's {@code efa_rdm_protocol.h} lays them out.
 *
 * <p>A {@link io.jfabric.net.packet.Header} holds the fields of any packet. Its
 * {@link io.jfabric.net.packet.PacketType} names a {@code Layout}, which lists those fields in their order on the wire.
 * That one list both reads and writes, by way of a {@code Codec}, so the two cannot disagree. All fields are
 * little-endian.
 */
package io.jfabric.net.packet;
