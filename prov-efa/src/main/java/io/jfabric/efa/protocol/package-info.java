/**
 * The protocol engine.
 *
 * <p>The {@link io.jfabric.efa.protocol.Engine} has a {@code Channel} for each peer. A message that fits one packet
 * takes the channel's {@code EagerLane}. Any other operation waits in the channel's backlog until the
 * {@code ProtocolSelector} has chosen a protocol for it. Each protocol is a small state machine, a {@code Flow}, which
 * writes {@code Packet}s to the channel's {@code TransmitQueue}.
 *
 * <p>What arrives goes to the {@code PacketDispatcher}. That gives a reply to the flow that it names, and a request to
 * {@code Messages} or {@code Accesses}, in the order of the channel's {@code ReorderWindow} if it has a message id.
 * They start a flow if it takes more than that one packet.
 */
package io.jfabric.efa.protocol;
